const data = JSON.parse($("data").textContent);
const seamsById = new Map(data.seams.map((seam) => [seam.id, seam]));

const MARKS = { review: "✕", "cut-review": "?", approved: "◆", pass: "✓" };
const needsLook = (seam) => ["review", "cut-review"].includes(seam.status);
const codesOf = (seam) => [...new Set(seam.findings.map(({ code }) => code))].join(", ");
