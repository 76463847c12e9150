/** The words beside the viewer. `leading` has the findings of the problem that the seam was opened for. */
function describe(seam, leading) {
  $("seam-title").textContent = seam.title;
  $("seam-status").textContent = $("seam-status").dataset.status = seam.status;
  $("findings").replaceChildren(...verdictsOf(seam, leading));
  const facts = Object.entries(factsOf(seam));
  $("facts").replaceChildren(...facts.flatMap(([term, value]) => [html("dt", {}, term), html("dd", {}, value)]));
}

function verdictsOf(seam, leading) {
  const box = (status, title, ...paragraphs) =>
    html("div", { class: "finding", "data-status": status }, html("h3", {}, title), ...paragraphs);
  const say = (...parts) => html("p", {}, ...parts);
  const words = ({ message, fix }) => [say(message), say(html("b", {}, "Fix: "), fix)];
  const folded = (finding) =>
    html("details", { class: "finding", "data-status": seam.status }, html("summary", {}, `Also: ${finding.code}`), ...words(finding));
  const boxes = [
    ...leading.map((finding) => box(seam.status, finding.code, ...words(finding))),
    ...seam.findings.filter((finding) => !leading.includes(finding)).map(folded),
  ];
  if (seam.approval) {
    const { lapsed, reason, note } = seam.approval;
    const title = lapsed ? `Its approval has lapsed: ${reason}` : "Approved with these pixels";
    boxes.unshift(box(lapsed ? "cut-review" : "approved", title, note && say(note)));
  }
  if (!seam.findings.length && seam.status !== "approved") {
    const advice = "Numbers cannot vouch for a pose. Watch this cut once, and tick it if it looks right.";
    boxes.push(box(seam.status, "No fault found", seam.cut && say(advice)));
  }
  return boxes;
}

function factsOf(seam) {
  const side = ({ unit, frame }) => `${unit}, ${frame === null ? "any frame" : `source frame ${frame}`}`;
  const unruled = { cut: "does not measure hard cuts", inside: "does not look inside a unit" };
  const facts = {
    Seam: html("a", { href: `#${seam.id}` }, seam.id),
    From: side(seam.from),
    To: side(seam.to),
    "AVAL's rule": unruled[seam.kind] ?? seam.aval.status,
  };
  for (const { codec, rendition, crf, findings, sizes } of seam.encodings) {
    const found = findings.map((code) => (code === "pulse" ? `pulse of ${sizes.pulse.value} levels` : code));
    facts[`${codec}/${rendition}`] = (found.join(", ") || "no finding") + (crf === null ? "" : ` (crf ${crf})`);
  }
  return facts;
}
