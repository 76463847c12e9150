import { $, html } from "./dom.js";

/** @import { Child } from "./dom.js" */
/** @import { Showing } from "./reel.js" */

/** @type {Record<string, string>} */
const UNRULED = { cut: "does not measure hard cuts", inside: "does not look inside a unit" };

/** @type {(status: Status, title: string, ...paragraphs: Child[]) => HTMLElement} */
const box = (status, title, ...paragraphs) =>
  html("div", { class: "finding", "data-status": status }, html("h3", {}, title), ...paragraphs);

/** @param {Child[]} parts */
const paragraph = (...parts) => html("p", {}, ...parts);

/**
 * The words beside the viewer, which are of the pictures in it.
 * @param {Seam} seam
 * @param {Showing} showing
 * @param {Finding[]} leading Those of the problem that the seam was opened for.
 */
export function describe(seam, showing, leading) {
  $("seam-title").textContent = seam.title;
  $("seam-status").textContent = seam.status;
  $("seam-status").dataset.status = seam.status;
  const boxes = showing.when === "baseline" ? earlierVerdicts(showing.take) : verdicts(seam, showing, leading);
  $("findings").replaceChildren(...boxes);
  const facts = Object.entries(factsOf(seam, showing));
  $("facts").replaceChildren(...facts.flatMap(([term, value]) => [html("dt", {}, term), html("dd", {}, value)]));
}

/** @param {Take} take */
function earlierVerdicts({ findings = [] }) {
  const boxes = findings.map(({ code, message }) => box("review", `In the baseline: ${code}`, paragraph(message)));
  return boxes.length ? boxes : [box("pass", "No fault in the baseline")];
}

/**
 * @param {Seam} seam
 * @param {Showing} showing
 * @param {Finding[]} leading
 */
function verdicts(seam, { take, version }, leading) {
  const findings = take.findings ?? seam.findings;
  const where = seam.encodings.length ? ` in ${version}` : "";
  /** @param {Finding} finding What to do is decided over all the encodings. */
  const words = (finding) => {
    const { fix } = (take.findings && seam.findings.find(({ code }) => code === finding.code)) || finding;
    return [paragraph(finding.message), paragraph(html("b", {}, "Fix: "), fix)];
  };
  const wanted = findings.filter((finding) => leading.some(({ code }) => code === finding.code));
  const first = wanted.length ? wanted : findings;
  const boxes = first.map((finding) => box(seam.status, finding.code + where, ...words(finding)));
  for (const finding of findings.filter((other) => !first.includes(other))) {
    const summary = html("summary", {}, `Also: ${finding.code}`);
    boxes.push(html("details", { class: "finding", "data-status": seam.status }, summary, ...words(finding)));
  }
  if (seam.approval) {
    const { lapsed, reason, note } = seam.approval;
    const title = lapsed ? `Its approval has lapsed: ${reason}` : "Approved as it looks now";
    boxes.unshift(box(lapsed ? "cut-review" : "approved", title, note && paragraph(note)));
  }
  if (!findings.length && seam.findings.length) {
    const showing = new Set(seam.findings.flatMap(({ encodings }) => (encodings.length ? encodings : "the source")));
    boxes.push(box("pass", `No fault${where}`, paragraph(`It shows in ${[...showing].join(", ")}.`)));
  } else if (!findings.length && seam.status !== "approved") {
    const advice = "Numbers cannot vouch for a pose. Watch this cut once, and tick it if it looks right.";
    boxes.push(box(seam.status, "No fault found", seam.cut && paragraph(advice)));
  }
  return boxes;
}

/**
 * @param {Seam} seam
 * @param {Showing} showing
 */
function factsOf(seam, { when, take }) {
  /** @param {Seam["from"]} side */
  const side = ({ unit, frame }) => `${unit}, ${frame === null ? "any frame" : `source frame ${frame}`}`;
  const isEarlier = when === "baseline";
  /** @type {Record<string, Child>} */
  const facts = {
    Seam: html("a", { href: `#${seam.id}` }, seam.id),
    From: isEarlier ? take.names[take.entry - 1] : side(seam.from),
    To: isEarlier ? take.names[take.entry] : side(seam.to),
    "AVAL's rule": UNRULED[seam.kind] ?? take.aval ?? seam.aval.status,
  };
  for (const { codec, rendition, crf, findings, sizes } of isEarlier ? [] : seam.encodings) {
    const found = findings.map((code) => (code === "pulse" ? `pulse of ${sizes.pulse.value} levels` : code));
    facts[`${codec}/${rendition}`] = (found.join(", ") || "no finding") + (crf === null ? "" : ` (crf ${crf})`);
  }
  return facts;
}
