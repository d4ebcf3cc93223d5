// Zoom and search for the flame graph. Names are only ever assigned to textContent.
"use strict";

const SVG = "http://www.w3.org/2000/svg";
const HTML = "http://www.w3.org/1999/xhtml";
const CHARACTER_WIDTH = 7.3;
const LABEL_PADDING = 4;
const SHORTEST_LABEL = 4;
const ROW_HEIGHT = 18;
const WIDE = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Emoji_Presentation}]/u;

const picture = document.documentElement;
const graph = document.getElementById("boxes");
const details = document.getElementById("details");

// Level by level from the root, and from left to right within a level.
const boxes = Array.from(graph.children, (element) => ({
  element,
  name: element.dataset.name,
  brief: element.dataset.brief ?? element.dataset.name,
  depth: Number(element.dataset.depth),
  start: Number(element.dataset.start),
  weight: Number(element.dataset.weight),
}));
const boxOf = new Map(boxes.map((box) => [box.element, box]));
const root = boxes[0];
const graphHeight = boxes.length && (boxes.at(-1).depth + 1) * ROW_HEIGHT;
const marginHeight = picture.height.baseVal.value - graphHeight;
let zoomed = root;

function fit(name, pixels) {
  const columns = Math.floor((pixels - LABEL_PADDING) / CHARACTER_WIDTH);
  let used = 0;
  let kept = "";
  for (const character of name) {
    used += WIDE.test(character) ? 2 : 1;
    if (used > columns) return columns < SHORTEST_LABEL ? "" : kept + "\u2026";
    if (used < columns) kept += character;
  }
  return name;
}

function place(box, graphWidth) {
  const left = Math.max((box.start - zoomed.start) / zoomed.weight, 0);
  const right = Math.min((box.start + box.weight - zoomed.start) / zoomed.weight, 1);
  const [, rect, label] = box.element.children;

  box.element.classList.toggle("hidden", right <= left);
  box.element.classList.toggle("ancestor", box.depth < zoomed.depth);
  if (right <= left) return;
  rect.setAttribute("x", `${100 * left}%`);
  rect.setAttribute("width", `${100 * (right - left)}%`);
  label.setAttribute("x", `${100 * left}%`);
  const pixels = (right - left) * graphWidth;
  label.textContent = fit(box.name, pixels) === box.name ? box.name : fit(box.brief, pixels);
}

function zoom(target) {
  const graphWidth = scroller.clientWidth;

  zoomed = target;
  resetButton.disabled = target === root;
  for (const box of boxes) place(box, graphWidth);
}

// A match inside another match adds nothing.
function coveredWeight(matches) {
  let covered = 0;
  let end = 0;
  for (const box of matches.sort((a, b) => a.start - b.start)) {
    covered += Math.max(box.start + box.weight - Math.max(box.start, end), 0);
    end = Math.max(end, box.start + box.weight);
  }
  return covered;
}

// Case counts only if the pattern has a capital.
function search(pattern) {
  const fold = pattern === pattern.toLowerCase() ? (name) => name.toLowerCase() : (name) => name;
  const matches = boxes.filter((box) => {
    const isMatch = pattern !== "" && box !== root && fold(box.name).includes(pattern);
    return box.element.classList.toggle("match", isMatch);
  });
  const percent = (100 * coveredWeight(matches)) / root.weight;

  searchBox.value = pattern;
  matched.textContent = pattern ? `Matched: ${percent.toFixed(2)}%` : "";
}

function addHtml(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElementNS(HTML, tag), properties));
}

// The controls are made here, so that a viewer that runs no scripts shows none.
const frame = picture.appendChild(document.createElementNS(SVG, "foreignObject"));
const controls = addHtml(frame, "div", { id: "controls" });
const scroller = addHtml(frame, "div", { id: "scroller" });
const matched = addHtml(controls, "span", { id: "matched" });
const searchBox = addHtml(controls, "input", { id: "search", placeholder: "Search (/)" });
const resetButton = addHtml(controls, "button", { id: "reset", textContent: "Reset zoom" });

function onKey(event) {
  if (event.key === "Escape") {
    if (searchBox.value) search("");
    else zoom(root);
  } else if (event.target !== searchBox && (event.key === "/" || (event.ctrlKey && event.key === "f"))) {
    event.preventDefault();
    searchBox.focus();
  }
}

// A tall graph scrolls by itself, so the controls and the details stay in sight.
function fitWindow() {
  const height = Math.max(Math.min(graphHeight, innerHeight - marginHeight), ROW_HEIGHT);

  scroller.style.height = `${height}px`;
  details.setAttribute("y", scroller.getBoundingClientRect().bottom + ROW_HEIGHT);
  zoom(zoomed);
}

function start() {
  const boxUnder = (event) => boxOf.get(event.target.closest("g"));

  for (const element of [picture, frame]) {
    element.setAttribute("width", "100%");
    element.setAttribute("height", "100%");
  }
  // Sized by style: Chromium lays a large file out while it loads, and then goes on treating the
  // graph as a nested picture, whose attributes give it no size in HTML.
  Object.assign(graph.style, { width: "100%", height: `${graphHeight}px` });
  scroller.append(graph);
  graph.addEventListener("click", (event) => zoom(boxUnder(event) ?? zoomed));
  picture.addEventListener("mouseover", (event) => {
    details.textContent = boxUnder(event)?.element.firstChild.textContent ?? "";
  });
  searchBox.addEventListener("input", () => search(searchBox.value));
  resetButton.addEventListener("click", () => zoom(root));
  window.addEventListener("keydown", onKey);
  window.addEventListener("resize", fitWindow);
  fitWindow();
  scroller.scrollTop = graph.dataset.inverted ? 0 : graphHeight;
}

if (root) start();
