const MODES = { cut: "cut", "hard-cut": "hard cut", unit: "pivot" };
const RADIUS = 39; // of the circle of states, in hundredths of the dial
const MOST_SPELT = 8; // states whose names there is room to spell out

/** Names break between their words, and are never cut short. A crowded ring has initials, if they all differ. */
function labelsOf(states) {
  const words = states.map(({ label }) => label.split(/[_.-]/).filter(Boolean));
  const initials = words.map((parts) => parts.map((part) => (/\d/.test(part) ? part : part[0])).join(""));
  if (states.length > MOST_SPELT && words.some((parts) => parts.length > 1) && new Set(initials).size === states.length) return initials;
  return states.map(({ label }) => (label.length > 7 ? label.replace(/[_.-]/g, "$&\u200b") : label));
}

/** A ring, drawn: a button for each state, and an arrow for each step. */
class DialFace {
  constructor(ring, middle, request) {
    this.ring = ring;
    this.pitch = (2 * Math.PI) / (ring.cyclic ? ring.states.length : ring.states.length + (ring.states.length > 2));
    this.size = Math.min(16, RADIUS * this.pitch * 0.52);
    this.buttons = labelsOf(ring.states).map((label, index) => this.stateButton(ring.states[index], label, index, request));
    const arrows = svg("svg", { viewBox: "0 0 100 100" }, ...ring.steps.map((step) => this.arrow(step)));
    this.element = html("div", { class: "dial" }, html("div", { class: "screen" }, middle), ...this.buttons, arrows);
  }

  angle(index) {
    return this.pitch * (this.ring.cyclic ? index : index - (this.ring.states.length - 1) / 2);
  }

  place(angle, radius) {
    return [50 + radius * Math.sin(angle), 50 - radius * Math.cos(angle)];
  }

  stateButton(state, label, index, request) {
    const button = html(
      "button",
      { type: "button", class: "state", title: state.id, "aria-label": `Turn to ${state.id}`, click: () => request(state.id) },
      html("img", { alt: "", src: pictures.url(data.units[data.states[state.id].body].frames[0]) }),
      html("span", {}, label),
    );
    const [x, y] = this.place(this.angle(index), RADIUS);
    return styled(button, { left: `${x}%`, top: `${y}%`, width: `${this.size}%`, height: `${this.size}%` });
  }

  /** Forward steps run outside the states, and backward steps inside. */
  arrow(step) {
    const radius = RADIUS + (step.step > 0 ? 6 : -(this.size / 2 + 4));
    const from = this.angle(this.ring.states.findIndex(({ id }) => id === step.from));
    const gap = step.step < 0 ? this.pitch * 0.16 : (this.size * (this.size < 12 ? 0.3 : 0.64)) / radius;
    const at = (share, r = radius) => this.place(from + step.step * (gap + (this.pitch - 2 * gap) * share), r);
    const behind = 1 - 1.6 / radius / (this.pitch - 2 * gap);
    const [x, y] = at(0.42);
    const scale = Math.min((radius * this.pitch) / 15, 1);
    const worst = data.seams.find((seam) => seam.edge === step.edge);
    const label = `${step.from} to ${step.to}: ${MODES[step.mode]}, ${step.status}`;
    return svg(
      "a",
      { class: "step", href: `#${worst.id}`, "aria-label": label, "data-status": step.status, "data-mode": step.mode, "data-edge": step.edge },
      svg("title", {}, label),
      svg("circle", { class: "halo", cx: x, cy: y, r: 3.8 }),
      svg("path", { class: "shaft", d: `M${at(0)} A${radius} ${radius} 0 0 ${step.step > 0 ? 1 : 0} ${at(1)}` }),
      svg("path", { d: `M${at(behind, radius - 1.3)} L${at(1)} L${at(behind, radius + 1.3)}` }),
      svg(
        "g",
        { transform: `translate(${x} ${y}) scale(${scale})` },
        svg("rect", { class: "badge", x: -2.1, y: -2.1, width: 4.2, height: 4.2, rx: step.mode === "unit" ? 0.4 : 2.1 }),
        svg("text", {}, MARKS[step.status]),
      ),
    );
  }
}
