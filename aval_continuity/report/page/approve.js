const ON_WINDOWS = navigator.platform.startsWith("Win");

/** Whether, on Windows, double quotes would leave some of this text to be run or expanded. */
const needsPowerShell = (text) => ON_WINDOWS && /[$`"\u201c-\u201e]|%.*%/.test(text);

/** One word of a command. Double quotes come first, since sh, cmd.exe and PowerShell all take them. */
function shellWord(text) {
  if (/^[\w./:-]+$/.test(text)) return text;
  if (needsPowerShell(text)) return `'${text.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
  if (ON_WINDOWS) return `"${text.replace(/\\+$/, "$&$&")}"`;
  return /[$`"\\!]/.test(text) ? `'${text.replaceAll("'", "'\\''")}'` : `"${text}"`;
}

/** The tick boxes, and the bar with the one command that approves what is ticked. */
class Approval {
  constructor() {
    this.boxes = new Map(); // each one's seam; a seam that shows two problems has two
    this.cleared = null;
    stored.ready.then(() => ticks.forgetSpent());
    this.current = $("seam-tick").firstChild;
    // A browser that restores a form may set boxes by position and send `change`. It never clicks.
    this.current.addEventListener("click", () => this.toggle(this.seam));
    $("note").addEventListener("input", () => ((ticks.note = $("note").value), this.refresh()));
    $("command").addEventListener("focus", () => $("command").select());
    $("copy").addEventListener("click", () => this.copy());
    $("untick").addEventListener("click", () => this.clear());
    $("undo").addEventListener("click", () => this.undo());
    stored.watch(() => this.refresh());
    new ResizeObserver(() => document.documentElement.style.setProperty("--bar", `${$("approval").offsetHeight}px`)).observe($("approval"));
  }

  /** Null for a seam that needs no approval. */
  checkbox(seam) {
    if (!needsLook(seam)) return null;
    const label = `${seam.title} looks right`;
    const box = html("input", { type: "checkbox", autocomplete: "off", "aria-label": label, click: () => this.toggle(seam) });
    this.boxes.set(box, seam);
    return box;
  }

  /** Null when no seam is on show. */
  show(seam) {
    this.seam = seam;
    $("seam-tick").hidden = !seam || !needsLook(seam);
    this.refresh();
  }

  toggle(seam) {
    this.set(seam, !ticks.has(seam));
  }

  set(seam, ticked) {
    ticks.set(seam, ticked);
    this.refresh();
  }

  clear() {
    this.cleared = { seams: ticks.all, note: ticks.note };
    for (const seam of this.cleared.seams) ticks.set(seam, false);
    ticks.note = "";
    this.refresh();
    $("undo").focus();
  }

  undo() {
    if (!this.cleared) return;
    for (const seam of this.cleared.seams) ticks.set(seam, true);
    ticks.note ||= this.cleared.note;
    this.cleared = null;
    this.refresh();
  }

  refresh() {
    const { all, note } = ticks;
    for (const [box, seam] of this.boxes) box.checked = all.includes(seam);
    this.current.checked = all.includes(this.seam);
    if ($("note").value !== note) $("note").value = note;
    const option = (name, value) => (value ? [`--${name}=${shellWord(value)}`] : []);
    $("command").value = [
      `avl-continuity approve ${shellWord(data.project)}`,
      ...option("compiled", data.compiled),
      ...all.map(({ id, token }) => `${id}=${token}`),
      ...option("note", note.trim()),
    ].join(" ");
    $("ticked").textContent = all.length || !this.cleared ? `${count(all.length, "seam")} ticked` : `Cleared ${count(this.cleared.seams.length, "tick")}`;
    $("warning").textContent = this.warning(all);
    $("approval").hidden = !all.length && !this.cleared;
    for (const part of document.querySelectorAll("[data-ticked]")) part.hidden = !all.length;
    $("undo").hidden = !this.cleared;
    $("copy").textContent = "Copy command";
  }

  warning(ticked) {
    const faulty = ticked.filter((seam) => seam.findings.length);
    const codes = codesOf({ findings: faulty.flatMap(({ findings }) => findings) });
    return [
      faulty.length && `This accepts a finding (${codes}) at ${faulty.length === 1 ? faulty[0].title : count(faulty.length, "seam")}.`,
      [data.project, data.compiled ?? "", ticks.note].some(needsPowerShell) && "Paste this into PowerShell: cmd.exe would misread its quotes.",
      !stored.lasting && "This browser will not keep ticks once you leave the page.",
    ].filter(Boolean).join(" ");
  }

  async copy() {
    if (!ticks.all.length) return;
    try {
      await navigator.clipboard.writeText($("command").value);
      $("copy").textContent = "Copied";
    } catch {
      $("command").focus(); // a page served over plain HTTP has no clipboard
      $("copy").textContent = "Selected: press Ctrl+C";
    }
  }
}
