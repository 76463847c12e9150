/** The page's pictures, decoded only when they are first wanted. */
const pictures = {
  encoded: $("pictures").textContent.split(" "),
  loading: new Map(),
  loaded: new Map(),

  url(position) {
    const encoded = this.encoded[position]; // a baseline's may be of another type than ours
    return `data:image/${encoded.startsWith("iVBOR") ? "png" : "webp"};base64,${encoded}`;
  },

  load(positions) {
    for (const position of positions.filter((wanted) => !this.loading.has(wanted))) {
      const image = new Image();
      const ready = new Promise((resolve) => (image.onload = image.onerror = resolve));
      const keep = () => this.loaded.set(position, image.width ? image : blank({ width: 1, height: 1 }).canvas);
      this.loading.set(position, ready.then(keep));
      image.src = this.url(position);
    }
    return Promise.all(positions.map((position) => this.loading.get(position)));
  },
};

/** Clear a canvas for `image`. A small sprite is enlarged by a whole number, to keep marks on it fine. */
function prepare(canvas, image) {
  const zoom = Math.max(Math.floor(320 / Math.max(image.width, image.height)), 1);
  canvas.width = image.width * zoom;
  canvas.height = image.height * zoom;
  canvas.classList.toggle("sharp", zoom > 2);
  const context = canvas.getContext("2d");
  context.imageSmoothingEnabled = false;
  context.paint = (source) => context.drawImage(source, 0, 0, canvas.width, canvas.height);
  return context;
}

/** The context of a new canvas of this size, off the screen. */
const blank = ({ width, height }) => html("canvas", { width, height }).getContext("2d", { willReadFrequently: true });

/** An even blend: neither picture lies on top. */
function dissolve(first, second, mix) {
  const context = blank(first);
  context.globalAlpha = 1 - mix;
  context.drawImage(first, 0, 0);
  context.globalCompositeOperation = "lighter";
  context.globalAlpha = mix;
  context.drawImage(second, 0, 0);
  return context.canvas;
}
