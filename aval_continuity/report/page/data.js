import { $ } from "./dom.js";

/** @type {PageData} */
export const data = JSON.parse($("data").textContent);
export const isServed = data.revision !== null;

const everySeam = new Map([...data.seams, ...data.mended].map((seam) => [seam.id, seam]));

/** @param {string} id */
export const findSeam = (id) => everySeam.get(id) ?? null;

/** @type {Record<Status, string>} Worst first. */
export const MARKS = { review: "✕", "cut-review": "?", approved: "◆", pass: "✓" };

/** @param {Seam} seam */
export const needsLook = (seam) => ["review", "cut-review"].includes(seam.status);

/** @param {Finding[]} findings */
export const codesOf = (findings) => [...new Set(findings.map(({ code }) => code))].join(", ");

/**
 * By status, and then by the harm of a finding.
 * @param {Seam[]} seams
 * @returns {Seam | undefined}
 */
export function worstOf(seams) {
  /** @param {Seam} seam */
  const rank = ({ status }) => Object.keys(MARKS).indexOf(status);
  /** @param {Seam} seam */
  const harm = ({ findings }) => Math.max(-1, ...findings.map((finding) => finding.harm));
  return seams.toSorted((a, b) => rank(a) - rank(b) || harm(b) - harm(a))[0];
}

/** @param {string} edge */
export const seamsOfEdge = (edge) => data.seams.filter((seam) => seam.edge === edge);

/**
 * Those with a finding that show while a state plays: its loop, its intro, and inside either.
 * @param {string} state
 */
export function faultsOfState(state) {
  const { body, intro } = data.states[state];
  return data.seams.filter((seam) => !seam.edge && seam.findings.length && [body, intro].includes(seam.from.unit));
}
