const LUMA = [0.2126, 0.7152, 0.0722];

/** Change the colour of each pixel in place. `change` gets straight RGBA from 0 to 255, and an offset. */
function recolour(context, change) {
  const image = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
  for (let i = 0; i < image.data.length; i += 4) if (image.data[i + 3]) change(image.data, i);
  context.putImageData(image, 0, 0);
}

function isOpaque(context, stage) {
  const { x, y, width, height } = data.view;
  const box = [...stage.place(x, y).map(Math.ceil), ...[width, height].map((side) => Math.max(Math.floor(side * stage.scale) - 1, 1))];
  return context.getImageData(...box).data.every((level, index) => index % 4 < 3 || level === 255);
}

/** Scale about a point of the project's canvas, and then move, by canvas pixels. */
function move(context, stage, { x, y, factor = 1, anchor = [0, 0] }, share) {
  const source = blank(context.canvas);
  source.drawImage(context.canvas, 0, 0);
  const [left, top] = stage.place(...anchor);
  const zoom = factor ** share;
  // Opaque footage keeps its old picture behind, so that no hole opens at its edges.
  if (!isOpaque(context, stage)) context.clearRect(0, 0, stage.width, stage.height);
  context.setTransform(zoom, 0, 0, zoom, left * (1 - zoom) + x * share * stage.scale, top * (1 - zoom) + y * share * stage.scale);
  context.drawImage(source.canvas, 0, 0);
  context.resetTransform();
}

/** By a remedy's kind: make `share` of its change to a picture. `across` is the frame across the seam. */
const RETOUCHES = {
  shift: move,
  scale: move,

  grade(context, stage, { gains, lift, gamma, saturation }, share) {
    const curves = gains.map((gain) =>
      Float32Array.from({ length: 256 }, (_, level) => 255 * (gain ** (share / 2.2) * (level / 255) ** (gamma ** share) + lift * share)),
    );
    const vivid = saturation ** share;
    recolour(context, (pixels, i) => {
      let luma = 0;
      for (let c = 0; c < 3; c++) luma += LUMA[c] * curves[c][pixels[i + c]];
      for (let c = 0; c < 3; c++) pixels[i + c] = luma + (curves[c][pixels[i + c]] - luma) * vivid;
    });
  },

  unpremultiply(context) {
    recolour(context, (pixels, i) => {
      for (let c = i; c < i + 3; c++) pixels[c] *= 255 / pixels[i + 3];
    });
  },

  repaint(context, stage, { region: [x, y, width, height] }, share, across) {
    const box = [...stage.place(x, y), width * stage.scale, height * stage.scale].map(Math.round);
    context.clearRect(...box);
    context.drawImage(across, ...box, ...box);
  },
};
