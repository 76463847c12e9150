/** The page's pictures, decoded only when they are first wanted. */
const pictures = {
  encoded: $("pictures").textContent.split(" "),
  loading: new Map(),
  loaded: new Map(),

  url(position) {
    return `data:${data.mediaType};base64,${this.encoded[position]}`;
  },

  load(positions) {
    for (const position of positions.filter((wanted) => !this.loading.has(wanted))) {
      const image = new Image();
      const ready = new Promise((resolve) => image.addEventListener("load", resolve));
      this.loading.set(position, ready.then(() => this.loaded.set(position, image)));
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

const LINEAR = Float32Array.from({ length: 256 }, (_, level) => {
  const value = level / 255;
  return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
});
const HEAT = [[0, 0, 0], [70, 16, 110], [190, 55, 85], [250, 140, 10], [255, 255, 170]];

/** Where two pictures differ, in linear-light premultiplied RGBA as seams are measured. */
function heatMap(first, second) {
  const canvas = html("canvas", { width: first.width, height: first.height });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  const [a, b] = [first, second].map((image) => {
    context.clearRect(0, 0, canvas.width, canvas.height);
    context.drawImage(image, 0, 0);
    return context.getImageData(0, 0, canvas.width, canvas.height).data;
  });
  const heat = context.createImageData(canvas.width, canvas.height);
  for (let i = 0; i < a.length; i += 4) {
    let change = Math.abs(a[i + 3] - b[i + 3]);
    for (let c = i; c < i + 3; c++) {
      change = Math.max(change, Math.abs(LINEAR[a[c]] * a[i + 3] - LINEAR[b[c]] * b[i + 3]));
    }
    const level = Math.sqrt(change / 255) * (HEAT.length - 1);
    const low = Math.min(Math.floor(level), HEAT.length - 2);
    for (let c = 0; c < 3; c++) heat.data[i + c] = HEAT[low][c] + (HEAT[low + 1][c] - HEAT[low][c]) * (level - low);
    heat.data[i + 3] = 255;
  }
  context.putImageData(heat, 0, 0);
  return canvas;
}
