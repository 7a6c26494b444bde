// Precision against recall, with a threshold to drag.

import { el, number, percent } from "./dom.js";

const [LEFT, TOP, WIDTH, HEIGHT] = [44, 14, 330, 250];
const x = (point) => LEFT + WIDTH * point.recall;
const y = (point) => TOP + HEIGHT * (1 - point.precision);
const nearest = (points, distance) => points.reduce((a, b) => (distance(b) < distance(a) ? b : a));

function axes() {
  const ticks = [0, 0.25, 0.5, 0.75, 1].flatMap((share) => {
    const point = { recall: share, precision: share };
    return [
      el("svg:path.grid", { d: `M${x(point)} ${TOP}v${HEIGHT}M${LEFT} ${y(point)}h${WIDTH}` }),
      el("svg:text", { x: x(point), y: TOP + HEIGHT + 16 }, `${100 * share}`),
      el("svg:text.end", { x: LEFT - 7, y: y(point) + 4 }, `${100 * share}`),
    ];
  });
  return [...ticks,
    el("svg:text", { x: LEFT + WIDTH / 2, y: TOP + HEIGHT + 33 }, "recall"),
    el("svg:text", { transform: `translate(10 ${TOP + HEIGHT / 2}) rotate(-90)` }, "precision")];
}

function dot(line) {
  const title = el("svg:title", {}, `${line.name}: precision ${percent(line.precision)}, recall ${percent(line.recall)}`);
  return el(`svg:circle.${line.kind}`, { cx: x(line), cy: y(line), r: line.kind === "verdict" ? 5.5 : 3.5 }, title);
}

// `onChoose` is given the threshold once a drag ends.
export function curve(stage, onChoose) {
  const points = stage.curve.filter((point) => point.accepted);
  if (!points.length) return null;
  const handle = el("svg:circle.handle", { r: 8 });
  const readout = el("p.readout", { role: "status" });
  const slider = el("input", { type: "range", min: 0, max: points.length - 1, "aria-label": "Threshold" });
  const svg = el("svg:svg.curve", { viewBox: `0 0 ${LEFT + WIDTH + 16} ${TOP + HEIGHT + 38}` }, axes(),
    el("svg:polyline", { points: points.map((point) => `${x(point)},${y(point)}`).join(" ") }),
    stage.lines.filter((line) => ["rule", "verdict"].includes(line.kind) && line.accepted).map(dot), handle);

  function moveTo(point) {
    slider.value = points.indexOf(nearest(points, (other) => Math.abs(other.threshold - point.threshold)));
    handle.setAttribute("cx", x(point));
    handle.setAttribute("cy", y(point));
    readout.replaceChildren(el("strong", {}, `Threshold ${point.threshold.toFixed(2)}`),
      ` accepts ${number(point.accepted)}: precision ${percent(point.precision)}, recall ${percent(point.recall)}, F1 ${percent(point.f1)}`);
  }
  function drag(event) {
    if (!svg.hasPointerCapture(event.pointerId)) return;
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    moveTo(nearest(points, (point) => Math.hypot(x(point) - at.x, y(point) - at.y)));
  }
  svg.onpointerdown = (event) => {
    svg.setPointerCapture(event.pointerId);
    drag(event);
  };
  svg.onpointermove = drag;
  slider.oninput = () => moveTo(points[slider.value]);
  svg.onpointerup = slider.onchange = () => onChoose(points[slider.value].threshold);
  // The threshold in force may lie between the curve's points.
  moveTo({ ...stage.lines.at(-1), threshold: stage.threshold });
  const key = (kind, text) => el("span", {}, el(`i.${kind}`), text);
  const legend = el("div.legend", {}, key("handle", "reranker (drag it)"), key("verdict", "verdict"), key("rule", "one rule"));
  return el("div.plot", {}, svg, legend, slider, readout);
}
