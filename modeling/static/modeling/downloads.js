// Saves a drawing as a file that stands alone: light, whatever the page is, and with its styles written in.

const STYLES = ["fill", "fill-opacity", "stroke", "stroke-opacity", "stroke-width", "font-size", "font-style", "font-weight"];
const PNG_SCALE = 4;

function standalone(drawing) {
  const frame = Object.assign(document.createElement("div"), { className: `on-paper ${drawing.closest(".chart") ? "chart" : ""}` });
  const copy = frame.appendChild(drawing.cloneNode(true));
  document.body.append(frame);
  for (const part of copy.querySelectorAll("text, line, rect, path, polygon, polyline")) {
    const style = getComputedStyle(part);
    for (const name of STYLES) part.setAttribute(name, style.getPropertyValue(name));
  }
  frame.remove();
  const { width, height } = drawing.viewBox.baseVal;
  for (const [name, value] of Object.entries({ width, height, "font-family": "Inter, Helvetica, Arial, sans-serif" })) copy.setAttribute(name, value);
  return new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
}

async function asPng(svg) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  const context = Object.assign(canvas.getContext("2d"), { fillStyle: "white" });
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

document.addEventListener("click", async (event) => {
  const format = event.target.dataset.download;
  if (!format) return;
  const caption = event.target.closest("[data-drawing]");
  const svg = standalone(caption.parentElement.querySelector(caption.dataset.drawing));
  const href = URL.createObjectURL(format === "png" ? await asPng(svg) : svg);
  Object.assign(document.createElement("a"), { href, download: `${caption.dataset.name}.${format}` }).click();
});
