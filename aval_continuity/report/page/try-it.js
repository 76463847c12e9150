import { stillness } from "./controls.js";
import { data } from "./data.js";
import { html, say } from "./dom.js";
import { Graph } from "./graph.js";
import { Playback } from "./playback.js";
import { Turn } from "./turn.js";

const MOST_LOGGED = 4;
const HINTS = {
  engagement: "point at it or tab to it",
  pointer: "point at it",
  focus: "tab to it",
  activate: "click it",
};

const atStart = () => new Turn(data.initial, data.states[data.initial].intro);

/** The project as a web page has it: its bindings turn what the reader does into events. */
export class TryIt {
  /** What holds now, of all that comes and goes. */
  holding = {
    pointer: false,
    focus: false,
    keyboard: false,
    touch: false,
    engaged: false,
    inView: false,
    visible: false,
  };
  seen = false;

  constructor() {
    this.playback = new Playback(atStart(), Object.keys(data.units), "What the web page shows", () => this.draw());
    this.graph = new Graph();
    this.stage = html("button", { type: "button", class: "screen", "aria-label": "Try it" }, this.playback.canvas);
    this.progress = html("p", { class: "progress", role: "status" });
    this.log = html("ol", { class: "muted", "aria-label": "Events sent" });
    const again = html("button", { type: "button", click: () => this.startOver() }, "Start again");
    const sources = Object.keys(data.bindings).map((source) => source.split(".")[0]);
    const hints = Object.entries(HINTS).flatMap(([source, hint]) => (sources.includes(source) ? hint : []));
    this.element = html(
      "section",
      { class: "card", id: "try-it", "aria-label": "Try it" },
      html(
        "div",
        { class: "heading" },
        html("h2", {}, "Try it"),
        html("p", { class: "muted" }, hints.join("; ") || "scroll it into view and out"),
        html("div", { class: "tools" }, again, this.playback.toggle),
      ),
      html("div", { class: "halves" }, html("div", {}, this.stage, this.progress, this.log), this.graph.element),
    );
    this.listen();
    this.playback.setIdling(false);
  }

  listen() {
    const { stage } = this;
    /** @type {(event: PointerEvent, pointer: boolean) => void} */
    const point = ({ pointerType }, pointer) => pointerType !== "touch" && this.hold({ pointer });
    stage.addEventListener("pointerenter", (event) => point(event, true));
    stage.addEventListener("pointerleave", (event) => point(event, false));
    // A click leaves the focus here too, and that alone must not keep it engaged.
    stage.addEventListener("focus", () => this.hold({ focus: true, keyboard: stage.matches(":focus-visible") }));
    stage.addEventListener("blur", () => this.hold({ focus: false, keyboard: false }));
    stage.addEventListener("click", () => this.send("activate"));
    addEventListener("pointerup", ({ pointerType, target }) => {
      const isHere = target instanceof Node && stage.contains(target);
      if (pointerType === "touch") this.hold({ touch: isHere && !this.holding.touch });
    });
    document.addEventListener("visibilitychange", () => this.hold({}));
    new IntersectionObserver((entries) => {
      const inView = entries[entries.length - 1].isIntersecting;
      if (inView && !this.seen && !stillness.matches) this.playback.setIdling(true);
      this.seen ||= inView;
      this.hold({ inView });
    }).observe(stage);
  }

  /** @param {Partial<TryIt["holding"]>} changes */
  hold(changes) {
    const [was, now] = [this.holding, { ...this.holding, ...changes }];
    now.engaged = now.pointer || now.keyboard || now.touch;
    now.visible = now.inView && !document.hidden;
    this.holding = now;
    if (now.pointer !== was.pointer) this.send(now.pointer ? "pointer.enter" : "pointer.leave");
    if (now.focus !== was.focus) this.send(now.focus ? "focus.in" : "focus.out");
    if (now.engaged !== was.engaged) this.send(now.engaged ? "engagement.on" : "engagement.off");
    if (now.visible !== was.visible) this.send(now.visible ? "visible" : "hidden");
  }

  /** @param {string} source */
  send(source) {
    if (!Object.hasOwn(data.bindings, source)) return;
    const [{ turn }, event] = [this.playback, data.bindings[source]];
    const { origin } = turn;
    const edge = turn.send(event);
    const outcome = edge ? `${edge.from} to ${edge.to}` : `fires no edge from ${origin}`;
    this.log.prepend(html("li", {}, `${source} sent ${event}: ${outcome}`));
    this.log.children[MOST_LOGGED]?.remove();
    if (edge) this.playback.follow();
  }

  startOver() {
    this.playback.turn = atStart();
    this.log.replaceChildren();
    this.playback.setIdling(!stillness.matches);
  }

  draw() {
    const { turn, progress } = this.playback;
    const { state, target, unit, frame, edge, inIntro } = turn;
    Object.assign(this.element.dataset, { state, unit, frame });
    this.graph.mark(turn);
    const resting = inIntro ? `In ${state}, ${progress}` : `In ${state}${edge ? `, which goes on to ${edge.to}` : ""}.`;
    say(this.progress, target ? `Going to ${target}: ${progress}` : resting);
  }
}
