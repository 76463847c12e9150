/** The part of the project's canvas that the viewer shows: our view, and the baseline's if it has one. */
class Stage {
  /** `sample` is any of our own pictures. */
  constructor(sample) {
    const views = [data.view, data.baselineView ?? data.view];
    this.x = Math.min(...views.map(({ x }) => x));
    this.y = Math.min(...views.map(({ y }) => y));
    const right = Math.max(...views.map(({ x, width }) => x + width));
    const bottom = Math.max(...views.map(({ y, height }) => y + height));
    this.scale = Math.min(sample.width / data.view.width, 2048 / Math.max(right - this.x, bottom - this.y));
    [this.width, this.height] = this.place(right, bottom).map((side) => Math.max(Math.round(side), 1));
  }

  place(x, y) {
    return [(x - this.x) * this.scale, (y - this.y) * this.scale];
  }

  /** A canvas with this picture of `view` in its place. */
  mount(position, view = data.view) {
    const context = blank(this);
    const box = [...this.place(view.x, view.y), view.width * this.scale, view.height * this.scale];
    context.drawImage(pictures.loaded.get(position), ...box.map(Math.round));
    return context.canvas;
  }
}

/** A take, ready to play: as it is `now`, in the `baseline`, or `mended`. The seam is before `images[entry]`. */
async function makeReel(when, takes) {
  const take = takes[when];
  const positions = when === "mended" ? take.frames.flatMap(({ picture, towards }) => [picture, towards ?? picture]) : take.frames;
  await pictures.load([takes.now.frames[0], ...positions]);
  const stage = new Stage(pictures.loaded.get(takes.now.frames[0]));
  const reel = { when, stage, entry: take.entry };
  if (when === "mended") return { ...reel, images: mend(take, stage), names: take.frames.map(({ name }) => name) };
  const view = when === "baseline" ? data.baselineView : data.view;
  return { ...reel, images: positions.map((position) => stage.mount(position, view)), names: take.names };
}

function mend({ frames, entry, retouches }, stage) {
  return frames.map(({ picture, towards, mix, shares }, index) => {
    const image = towards === null ? stage.mount(picture) : dissolve(stage.mount(picture), stage.mount(towards), mix);
    retouches.forEach((remedy, number) => {
      // A region is taken from the other side, so where both sides are one unit only one of them changes.
      const kept = remedy.kind === "repaint" && index < entry && frames[entry].shares[number];
      if (!shares[number] || kept) return;
      const across = stage.mount(frames[index < entry ? entry : entry - 1].picture);
      RETOUCHES[remedy.kind]?.(image.getContext("2d"), stage, remedy, shares[number], across);
    });
    return image;
  });
}

/** Where a mended take falls short of the real fix. */
function caveatsOf({ frames, retouches }) {
  return [
    frames.some(({ towards }) => towards !== null) && "A dissolve stands in for each frame that has to be made.",
    retouches.some(({ kind }) => kind === "repaint") && "The region is copied from across the seam.",
    retouches.some(({ subjectOnly }) => subjectOnly) && "Here the backdrop changes too; the fix is for the subject alone.",
  ].filter(Boolean);
}
