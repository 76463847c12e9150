/** What Python puts in the review page. `review_page.py` and `page_graph.py` write it. */

type Status = "review" | "cut-review" | "approved" | "pass";
type When = "now" | "baseline" | "mended";
type Picture = HTMLImageElement | HTMLCanvasElement;
type Size = { width: number; height: number };
type Box = Size & { x: number; y: number };

type Remedy = { kind: string; subjectOnly?: boolean };
type Move = Remedy & { x: number; y: number; factor?: number; aspect?: number; anchor?: [number, number] };
type Grade = Remedy & {
  gains: number[];
  lift: number;
  gamma: number;
  saturation: number;
  hue?: number;
  matrix?: "BT.709" | "BT.601" | null;
};
type Unpremultiply = Remedy & { matte?: [number, number, number] };
type Repaint = Remedy & { region: [number, number, number, number] };

interface Finding {
  code: string;
  message: string;
  fix: string;
  harm: number;
  region: Box | null;
  encodings: string[];
}

interface Mended {
  frames: { picture: number; name: string; towards: number | null; mix: number; shares: number[] }[];
  entry: number;
  retouches: Remedy[];
}

interface Take {
  frames: number[];
  names: string[];
  entry: number;
  colour: number[];
  alpha: number[];
  mended?: Mended;
  closeUp?: { view: Box; frames: number[] };
  places?: [string, number][];
  findings?: Finding[];
  aval?: string;
}

interface Encoding {
  codec: string;
  rendition: string;
  crf: number | null;
  findings: string[];
  sizes: Record<string, { value: number }>;
}

interface SeamStanding {
  status: Status;
  approval: { lapsed: boolean; reason: string | null; note: string | null } | null;
}

interface Seam extends SeamStanding {
  id: string;
  title: string;
  token: string;
  kind: string;
  edge: string | null;
  cut: boolean;
  from: { unit: string; frame: number | null };
  to: { unit: string; frame: number | null };
  findings: Finding[];
  aval: { status: string };
  encodings: Encoding[];
  versions: Record<string, Take[]>;
  baseline: Record<string, Take[]>;
}

interface Standing {
  headline: string;
  tally: string;
  work: { kind: string; status: Status; text: string; seam: string }[];
  notes: string[];
  passes: boolean;
  seams: Record<string, SeamStanding>;
}

/** What `review` answers. It has no `standing` while the project cannot be checked. */
interface ServerState {
  revision: number;
  checking: boolean;
  error: string | null;
  refusal: string | null;
  standing: Standing | null;
}

interface Group {
  title: string;
  status: Status;
  seams: string[];
  change: string;
  kinds: string[];
  codes: string[];
  folded: boolean;
}

interface Step {
  edge: string;
  from: string;
  to: string;
  step: number;
  mode: "cut" | "hard-cut" | "unit";
}

interface Ring {
  id: string;
  cyclic: boolean;
  mostSteps: number;
  states: { id: string; label: string; bearing: number | null }[];
  start: string;
  steps: Step[];
}

interface Edge {
  from: string;
  to: string;
  exits: number[] | null;
  pivot: { unit: string; reverse: boolean } | null;
  event: string | null;
  back: string | null;
}

interface Unit {
  start: number;
  length: number;
  loops: boolean;
  portals: number[];
  frames: Record<number, number>;
  marks: { seam: string; first: number; frames: number }[];
}

interface State {
  body: string;
  intro: string | null;
  next: Record<string, string>;
  completion: string | null;
}

interface PageData {
  project: string;
  compiled: string | null;
  home: string;
  revision: number | null;
  fps: number;
  canvas: Box;
  view: Box;
  baselineView: Box | null;
  groups: Group[];
  standing: Standing;
  seams: Seam[];
  mended: Seam[];
  rings: Ring[];
  initial: string;
  bindings: Record<string, string>;
  states: Record<string, State>;
  edges: Record<string, Edge>;
  units: Record<string, Unit>;
}

/** Where a reviewer's word on a seam is kept: in the browser, or by the server. */
interface Ledger {
  offers(seam: Seam): boolean;
  has(seam: Seam): boolean;
  isPending(seam: Seam): boolean;
  set(seam: Seam, accepted: boolean): void;
  show(seam: Seam | null): void;
}
