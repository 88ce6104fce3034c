// The report's map. Keys reach the page only through fillText and text nodes, so they stay text.
const byId = (id) => document.getElementById(id);
const { keys, places, classes, colours, counts, neighbours, stabilities } = JSON.parse(byId("data").textContent);
const canvas = document.querySelector("canvas");
const pen = canvas.getContext("2d");

const ZOOMS = [0.5, 500], ZOOM_ON_A_KEY = 5, MOST_LABELS = 450, MOST_MATCHES = 15, LINE = 16;
const onMap = places.map((_, key) => key); // a key is its number; the commonest come first
const spans = [0, 1].map((axis) => Math.max(...places.map((place) => Math.abs(place[axis])), 0.1));
const view = { x: 0, y: 0, zoom: 1, width: 0, height: 0 };
let chosen = null;
let labels = []; // the boxes of those that are drawn

// Drawing

const scale = () => 0.46 * view.zoom * Math.min(view.width / spans[0], view.height / spans[1]);
const onScreen = (key) => [
  view.width / 2 + (places[key][0] - view.x) * scale(),
  view.height / 2 - (places[key][1] - view.y) * scale(),
];
const isVisible = ([x, y]) => x > 0 && y > 0 && x < view.width && y < view.height;
const overlap = (a, b) => a.left < b.right && b.left < a.right && Math.abs(a.y - b.y) < LINE;

function draw() {
  const near = chosen === null ? [] : neighbours[chosen].map(([key]) => key).filter((key) => key in places);
  const marked = chosen === null ? [] : [chosen, ...near];
  const others = onMap.filter((key) => !marked.includes(key) && isVisible(onScreen(key)));
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, view.width, view.height);

  pen.globalAlpha = 0.35;
  for (const key of others) drawDot(key, 2);
  for (const key of near) drawLink(chosen, key);
  pen.globalAlpha = 1;
  for (const key of marked) drawDot(key, key === chosen ? 5 : 3);

  labels = [];
  for (const key of marked) drawLabel(key, true);
  pen.globalAlpha = marked.length ? 0.7 : 1;
  for (const key of others) if (labels.length < MOST_LABELS) drawLabel(key, false);
}

function drawDot(key, radius) {
  pen.fillStyle = colours[classes[key]];
  pen.beginPath();
  pen.arc(...onScreen(key), radius, 0, 2 * Math.PI);
  pen.fill();
}

function drawLink(from, to) {
  Object.assign(pen, { strokeStyle: "#6b7280", lineWidth: 1 });
  pen.beginPath();
  pen.moveTo(...onScreen(from));
  pen.lineTo(...onScreen(to));
  pen.stroke();
}

// Beside its dot, if there is room. A marked key tries harder.
function drawLabel(key, isMarked) {
  const text = keys[key].length > 40 ? `${keys[key].slice(0, 39)}…` : keys[key];
  pen.font = `${isMarked ? "bold " : ""}${key === chosen ? 15 : 12}px system-ui, sans-serif`;
  const [x, y] = onScreen(key), width = pen.measureText(text).width + 6;
  const box = (isMarked ? [0, -LINE, LINE] : [0])
    .flatMap((rise) => [x + 6, x - width].map((left) => ({ key, left, right: left + width, y: y + rise })))
    .find((spot) => spot.left > 0 && spot.right < view.width && !labels.some((label) => overlap(spot, label)));
  if (!box) return;
  labels.push(box);
  Object.assign(pen, { strokeStyle: "white", lineWidth: 3, lineJoin: "round", textBaseline: "middle" });
  pen.fillStyle = isMarked ? "#1d2330" : colours[classes[key]];
  pen.strokeText(text, box.left, box.y);
  pen.fillText(text, box.left, box.y);
}

// The panel

function show(status, rows) {
  byId("status").textContent = status;
  byId("results").replaceChildren(...rows.map(([key, note]) => {
    const [item, button, aside, seen] = ["li", "button", "span", "small"].map((tag) => document.createElement(tag));
    seen.textContent = counts ? `${counts[key].toLocaleString("en")}×` : "";
    aside.append(note, seen);
    button.append(keys[key], aside);
    button.disabled = !(key in places);
    button.title = button.disabled ? "Too rare to be on the map" : "";
    button.onclick = () => goTo(key);
    item.append(button);
    return item;
  }));
}

function choose(key) {
  chosen = key;
  if (key === null) show("Scroll to zoom, drag to move, and click a key for its neighbours.", []);
  else {
    const stability = stabilities ? `; stability ${Math.round(100 * stabilities[key])}%` : "";
    const seen = counts ? ` (seen ${counts[key].toLocaleString("en")} times${stability})` : "";
    show(`Nearest to “${keys[key]}”${seen}:`, neighbours[key].map(([near, cosine]) => [near, cosine.toFixed(3)]));
  }
  draw();
}

function goTo(key) {
  const zoom = Math.max(view.zoom, Math.min(ZOOM_ON_A_KEY, Math.sqrt(places.length / 100)));
  Object.assign(view, { x: places[key][0], y: places[key][1], zoom });
  choose(key);
}

// The very text first, then in another case, then as a start, then anywhere.
function matches(typed) {
  const sought = typed.toLowerCase();
  const tests = [(text) => text === typed, (_, low) => low === sought, (_, low) => low.startsWith(sought), (_, low) => low.includes(sought)];
  return [...new Set(tests.flatMap((test) => onMap.filter((key) => test(keys[key], keys[key].toLowerCase()))))];
}

byId("search").oninput = ({ target }) => {
  const typed = target.value.trim();
  if (!typed) return choose(null);
  const found = matches(typed);
  const status = found.length ? `Matches: ${found.length}. Enter goes to the first.` : `No key on the map has “${typed}”.`;
  show(status, found.slice(0, MOST_MATCHES).map((key) => [key, ""]));
};

byId("search").onkeydown = ({ key, target }) => {
  const typed = target.value.trim();
  const [first] = key === "Enter" && typed ? matches(typed) : [];
  if (first !== undefined) goTo(first);
};

// Moving about

function move(right, down) {
  view.x -= right / scale();
  view.y += down / scale();
  draw();
}

// The point under (x, y) stays where it is.
function zoomBy(factor, x = view.width / 2, y = view.height / 2) {
  const before = scale();
  view.zoom = Math.min(Math.max(view.zoom * factor, ZOOMS[0]), ZOOMS[1]);
  const shift = 1 - scale() / before;
  move((x - view.width / 2) * shift, (y - view.height / 2) * shift);
}

function keyAt(x, y) {
  const label = labels.find((box) => box.left <= x && x <= box.right && Math.abs(box.y - y) < LINE / 2);
  const gap = (key) => Math.hypot(onScreen(key)[0] - x, onScreen(key)[1] - y);
  return label?.key ?? onMap.filter((key) => gap(key) < 8).sort((a, b) => gap(a) - gap(b))[0] ?? null;
}

let drag = null;
canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  drag ??= { id: event.pointerId, x: event.offsetX, y: event.offsetY, travel: 0 };
};
canvas.onpointermove = ({ pointerId, offsetX: x, offsetY: y }) => {
  if (drag?.id !== pointerId) return;
  move(x - drag.x, y - drag.y);
  Object.assign(drag, { x, y, travel: drag.travel + Math.hypot(x - drag.x, y - drag.y) });
};
canvas.onpointerup = ({ offsetX, offsetY }) => {
  if (drag?.travel < 5) choose(keyAt(offsetX, offsetY));
  drag = null;
};
canvas.onpointercancel = () => (drag = null);
canvas.onwheel = (event) => {
  event.preventDefault();
  zoomBy(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.offsetX, event.offsetY);
};
canvas.onkeydown = (event) => {
  const step = { ArrowLeft: [40, 0], ArrowRight: [-40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40] }[event.key];
  const factor = { "+": 1.6, "=": 1.6, "-": 1 / 1.6 }[event.key];
  if (event.ctrlKey || event.metaKey || !(step || factor)) return;
  event.preventDefault();
  if (step) move(...step);
  else zoomBy(factor);
};
byId("in").onclick = () => zoomBy(1.6);
byId("out").onclick = () => zoomBy(1 / 1.6);
byId("all").onclick = () => {
  Object.assign(view, { x: 0, y: 0, zoom: 1 });
  draw();
};

new ResizeObserver(() => {
  Object.assign(view, { width: canvas.clientWidth, height: canvas.clientHeight });
  Object.assign(canvas, { width: view.width * devicePixelRatio, height: view.height * devicePixelRatio });
  draw();
}).observe(canvas);
choose(null);
