/** The seams that the reviewer has ticked, and the one command that approves them. */
class Approval {
  constructor() {
    this.boxes = new Map();
    this.current = $("seam-tick").firstChild;
    this.current.addEventListener("change", () => this.set(this.seam, this.current.checked));
    $("note").addEventListener("input", () => this.refresh());
    $("command").addEventListener("focus", () => $("command").select());
    $("copy").addEventListener("click", () => this.copy());
    $("untick").addEventListener("click", () => this.ticked.forEach((seam) => this.set(seam, false)));
  }

  get ticked() {
    return [...this.boxes].filter(([, box]) => box.checked).map(([seam]) => seam);
  }

  /** Null for a seam that needs no approval. */
  checkbox(seam) {
    if (!NEEDS_ATTENTION.includes(seam.status)) return null;
    const box = html("input", { type: "checkbox", "aria-label": `${seam.title} looks right`, change: () => this.refresh() });
    this.boxes.set(seam, box);
    return box;
  }

  show(seam) {
    this.seam = seam;
    $("seam-tick").hidden = !this.boxes.has(seam);
    this.refresh();
  }

  set(seam, ticked) {
    if (this.boxes.has(seam)) this.boxes.get(seam).checked = ticked;
    this.refresh();
  }

  refresh() {
    const { ticked } = this;
    const note = $("note").value.trim();
    const quoted = note ? [`--note='${note.replaceAll("'", "'\\''")}'`] : [];
    $("command").value = [data.command, ...ticked.map(({ id, token }) => `${id}=${token}`), ...quoted].join(" ");
    $("ticked").textContent = `${count(ticked.length, "seam")} ticked`;
    $("approval").hidden = !ticked.length;
    $("copy").textContent = "Copy command";
    this.current.checked = ticked.includes(this.seam);
  }

  async copy() {
    if (!this.ticked.length) return;
    try {
      await navigator.clipboard.writeText($("command").value);
      $("copy").textContent = "Copied";
    } catch {
      $("command").focus(); // a page served over plain HTTP has no clipboard
      $("copy").textContent = "Selected: press Ctrl+C";
    }
  }
}
