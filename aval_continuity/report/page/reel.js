import { data } from "./data.js";
import { dissolve, imageAt, pictures } from "./pictures.js";
import { retouch } from "./retouch.js";
import { Stage } from "./stage.js";

/**
 * A take, ready to play. The seam is before `images[entry]`. `quality` says how far to trust the pictures.
 * @typedef {{stage: Stage, entry: number, images: HTMLCanvasElement[], names: string[], quality: string}} Reel
 */
/**
 * What to show: `take` is of the seam `when`, or `now` if that is to be mended.
 * @typedef {{when: When, take: Take, now: Take, version: string, zoom: string}} Showing
 */

const LONGEST_SIDE = 2048; // of a stage for the page's own pictures
const LOSSY = "Compressed: fine noise is the page's own";

/** All that is ever visible, now or in the baseline. */
function wholeView() {
  const views = [data.view, data.baselineView ?? data.view];
  const [x, y] = [Math.min(...views.map((view) => view.x)), Math.min(...views.map((view) => view.y))];
  const right = Math.max(...views.map((view) => view.x + view.width));
  return { x, y, width: right - x, height: Math.max(...views.map((view) => view.y + view.height)) - y };
}

/**
 * The take's close-up, if it is of less than the whole picture.
 * @param {Take} take
 * @param {Box} whole
 */
export function cropOf({ closeUp }, whole) {
  return closeUp && closeUp.view.width * closeUp.view.height < whole.width * whole.height ? closeUp : undefined;
}

/**
 * @param {Showing} showing
 * @returns {Promise<Reel>}
 */
export async function makeReel({ when, take, now, version, zoom }) {
  const { entry, names, places } = take;
  if (Number(zoom) && when === "now" && places) {
    const address = (/** @type {[string, number]} */ [unit, frame]) =>
      `frame?${new URLSearchParams({ revision: `${data.revision}`, version, unit, frame: `${frame}` })}`;
    const loaded = await Promise.all(places.map((place) => imageAt(address(place)))).catch(() => {
      throw new Error("The full-size frames did not come. The art may have changed, or review may have stopped.");
    });
    const stage = new Stage(wholeView(), 1);
    const images = loaded.map((image) => stage.mount(image, data.canvas).canvas);
    return { stage, entry, images, names, quality: "Full size, lossless" };
  }
  const own = (when === "baseline" && data.baselineView) || data.view;
  const isClose = zoom === "close";
  const best = when !== "mended" && take.closeUp && (isClose || !cropOf(take, own)) ? take.closeUp : undefined;
  const { view, frames } = best ?? { view: own, frames: take.frames };
  const loaded = await pictures.load(frames);
  const shown = (isClose && (cropOf(take, own) ?? cropOf(now, data.view))?.view) || wholeView();
  const scale = Math.min(loaded[0].width / view.width, LONGEST_SIDE / Math.max(shown.width, shown.height));
  const stage = new Stage(shown, scale);
  const quality = !pictures.isLossless(frames[0]) ? LOSSY : scale < 1 ? "Reduced, without compression" : "";
  if (when === "mended" && take.mended) return { ...(await mend(take.mended, stage)), stage, quality };
  return { stage, entry, images: loaded.map((image) => stage.mount(image, view).canvas), names, quality };
}

/**
 * @param {Mended} mended
 * @param {Stage} stage
 */
async function mend({ frames, entry, retouches }, stage) {
  const firsts = await pictures.load(frames.map(({ picture }) => picture));
  const seconds = await pictures.load(frames.map(({ picture, towards }) => towards ?? picture));
  const mounted = (/** @type {Picture} */ image) => stage.mount(image, data.view).canvas;
  const images = frames.map(({ towards, mix, shares }, index) => {
    const context = dissolve(mounted(firsts[index]), mounted(seconds[index]), towards === null ? 0 : mix);
    retouches.forEach((remedy, number) => {
      // A region is taken from the other side, so where both sides are one unit only one of them changes.
      const kept = remedy.kind === "repaint" && index < entry && frames[entry].shares[number];
      if (!shares[number] || kept) return;
      const across = mounted(firsts[index < entry ? entry : entry - 1]);
      retouch(remedy, { context, stage, share: shares[number], across });
    });
    return context.canvas;
  });
  return { entry, images, names: frames.map(({ name }) => name) };
}

/**
 * Where a mended take falls short of the real fix.
 * @param {Mended} mended
 */
export function caveatsOf({ frames, retouches }) {
  return [
    frames.some(({ towards }) => towards !== null) && "A dissolve stands in for each frame that has to be made.",
    retouches.some(({ kind }) => kind === "repaint") && "The region is copied from across the seam.",
    retouches.some(({ subjectOnly }) => subjectOnly) &&
      "Here the backdrop changes too; the fix is for the subject alone.",
  ].filter(Boolean);
}
