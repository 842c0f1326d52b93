"use strict";

// Forces settle the linked notes; the others stand in a ring around them. The same vault gives the same picture.
class Layout {
  static STEPS = 160;
  static SPACING = 14;

  constructor(nodes, edges) {
    this.edges = edges;
    this.linked = nodes.filter((node) => node.neighbours.length).sort((a, b) => b.neighbours.length - a.neighbours.length);
    this.alone = nodes.filter((node) => !node.neighbours.length);
    this.stepsLeft = Layout.STEPS;
    Layout.spiral(this.linked, 0, Layout.SPACING);
    this.surround();
  }

  // Evenly spread, as in a sunflower, outside a circle of radius `inner`.
  static spiral(nodes, inner, spacing) {
    nodes.forEach((node, at) => {
      const radius = Math.sqrt(inner * inner + spacing * spacing * (at + 0.5));
      const angle = at * Math.PI * (3 - Math.sqrt(5));
      Object.assign(node, { x: radius * Math.cos(angle), y: radius * Math.sin(angle), vx: 0, vy: 0 });
    });
  }

  surround() {
    const reach = this.linked.reduce((most, node) => Math.max(most, Math.hypot(node.x, node.y)), 0);
    Layout.spiral(this.alone, reach * 1.08, Layout.SPACING);
  }

  step() {
    const heat = 0.02 ** (1 - this.stepsLeft-- / Layout.STEPS);
    for (const [a, b] of this.edges) {
      const dx = b.x + b.vx - a.x - a.vx, dy = b.y + b.vy - a.y - a.vy, length = Math.hypot(dx, dy) || 1;
      // The end with fewer links gives way, or a hub would be thrown about.
      const linksA = a.neighbours.length, linksB = b.neighbours.length, share = linksA / (linksA + linksB);
      const pull = (heat * (length - 2 * Layout.SPACING)) / length / Math.min(linksA, linksB);
      a.vx += dx * pull * (1 - share); a.vy += dy * pull * (1 - share);
      b.vx -= dx * pull * share; b.vy -= dy * pull * share;
    }
    const tree = this.linked.length ? Layout.cell(this.linked) : null;
    for (const node of this.linked) Layout.repel(node, tree, 40 * heat);
    for (const node of this.linked) {
      node.x += node.vx = (node.vx - node.x * 0.05 * heat) * 0.6;
      node.y += node.vy = (node.vy - node.y * 0.05 * heat) * 0.6;
    }
  }

  // A quadtree: from afar, all the notes in a cell push as one (Barnes and Hut).
  static cell(nodes) {
    let x = 0, y = 0, left = Infinity, right = -Infinity, top = Infinity, bottom = -Infinity;
    for (const node of nodes) {
      x += node.x / nodes.length; y += node.y / nodes.length;
      left = Math.min(left, node.x); right = Math.max(right, node.x);
      top = Math.min(top, node.y); bottom = Math.max(bottom, node.y);
    }
    const size = Math.max(right - left, bottom - top), cell = { x, y, size, mass: nodes.length, parts: null };
    if (size > 0.01) {
      const quarters = [[], [], [], []];
      for (const node of nodes) quarters[(2 * node.x > left + right) + 2 * (2 * node.y > top + bottom)].push(node);
      cell.parts = quarters.filter((quarter) => quarter.length).map(Layout.cell);
    }
    return cell;
  }

  static repel(node, cell, strength) {
    const dx = node.x - cell.x, dy = node.y - cell.y, square = dx * dx + dy * dy;
    if (cell.parts && cell.size * cell.size > 0.8 * square) {
      for (const part of cell.parts) Layout.repel(node, part, strength);
    } else {
      const push = (strength * cell.mass) / Math.max(square, 9);
      node.vx += dx * push; node.vy += dy * push;
    }
  }
}

class Graph {
  static LABELS = 14;

  constructor(canvas, nodes, edges, onPick) {
    Object.assign(this, { canvas, nodes, edges, onPick, layout: new Layout(nodes, edges) });
    Object.assign(this, { picked: null, hovered: null, stressed: null, colourOf: () => "sound", follows: true });
    this.byLinks = [...nodes].sort((a, b) => b.neighbours.length - a.neighbours.length);
    this.listen();
    this.fit();
    setTimeout(() => this.settle());
  }

  // In slices, so that the page answers while a large graph is laid out.
  settle(drawnAt = performance.now()) {
    const until = performance.now() + 30;
    while (this.layout.stepsLeft && performance.now() < until) this.layout.step();
    const isDone = !this.layout.stepsLeft, isDue = isDone || performance.now() > drawnAt + 500;
    if (isDue) {
      this.layout.surround();
      if (this.follows) this.fit(); else this.redraw();
    }
    if (isDone) requestAnimationFrame(() => (this.canvas.dataset.settled = "true"));
    else setTimeout(() => this.settle(isDue ? performance.now() : drawnAt));
  }

  fit() {
    const span = (axis) => {
      const low = this.nodes.reduce((least, node) => Math.min(least, node[axis]), -40);
      const high = this.nodes.reduce((most, node) => Math.max(most, node[axis]), 40);
      return [high - low, (high + low) / 2];
    };
    const [wide, middleX] = span("x"), [tall, middleY] = span("y");
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const across = Math.max(width - 48, 1) / wide, down = Math.max(height - 28, 1) / tall;
    // Distances mean little, so the picture may stretch to fill a wide card.
    this.stretch = Math.min(Math.max(across / down, 1), 2);
    this.fitted = Math.min(across, down, 2.5);
    const x = width / 2 - middleX * this.fitted * this.stretch, y = height / 2 - middleY * this.fitted;
    Object.assign(this, { scale: this.fitted, x, y, follows: true });
    this.redraw();
  }

  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const change = Math.min(Math.max(this.scale * factor, this.fitted / 2), 8) / this.scale;
    Object.assign(this, { scale: this.scale * change, x: x + (this.x - x) * change, y: y + (this.y - y) * change, follows: false });
    this.redraw();
  }

  centre(node) {
    this.zoom(Math.max(1, 0.6 / this.scale));
    this.x += this.canvas.clientWidth / 2 - this.left(node);
    this.y += this.canvas.clientHeight / 2 - this.top(node);
  }

  left(node) { return node.x * this.scale * this.stretch + this.x; }
  top(node) { return node.y * this.scale + this.y; }

  radius(node) {
    const least = this.colourOf(node) === "error" ? 3.5 : this.stressed?.has(node) ? 2 : 1;
    return Math.max((3 + Math.min(Math.sqrt(node.linkedFrom), 14)) * Math.min(this.scale, 1.3) ** 0.7, least);
  }

  nodeAt(x, y) {
    let nearest = null, least = 7;
    for (const node of this.nodes) {
      const gap = Math.hypot(this.left(node) - x, this.top(node) - y) - this.radius(node);
      if (gap < least) [nearest, least] = [node, gap];
    }
    return nearest;
  }

  listen() {
    const { canvas } = this;
    let grip = null;
    canvas.onpointerdown = (event) => {
      grip = { x: event.offsetX, y: event.offsetY };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = ({ offsetX: x, offsetY: y }) => {
      if (grip && (this.isDragged || Math.hypot(x - grip.x, y - grip.y) > 4)) {
        Object.assign(this, { x: this.x + x - grip.x, y: this.y + y - grip.y, isDragged: true, follows: false });
        grip = { x, y };
        this.redraw();
      } else if (!grip) {
        this.hover(this.nodeAt(x, y));
      }
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      if (grip && !this.isDragged && event.type === "pointerup") this.onPick(this.nodeAt(event.offsetX, event.offsetY));
      [grip, this.isDragged] = [null, false];
      this.redraw();
    };
    canvas.onpointerleave = () => this.hover(null);
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return; // a plain scroll belongs to the page
      event.preventDefault();
      this.zoom(Math.exp(-Math.max(-40, Math.min(event.deltaY, 40)) / 120), event.offsetX, event.offsetY);
    }, { passive: false });
    new ResizeObserver(() => (this.follows ? this.fit() : this.redraw())).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
  }

  hover(node) {
    if (node === this.hovered) return;
    this.hovered = node;
    this.canvas.style.cursor = node ? "pointer" : "";
    this.redraw();
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = null;
      this.draw();
    });
  }

  draw() {
    const { canvas } = this, pen = canvas.getContext("2d"), style = getComputedStyle(canvas), colours = {};
    const colour = (name) => (colours[name] ||= style.getPropertyValue(`--${name}`));
    [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    const focus = this.hovered || this.picked;
    const stressed = focus ? new Set([focus, ...focus.neighbours]) : this.stressed;

    // Drawing every link of a large vault is the slow part, so they rest while the picture moves.
    if (this.edges.length < 3000 || !(focus || this.isDragged || this.layout.stepsLeft)) {
      const alpha = Math.min(0.3, Math.max(0.05, 6 / Math.sqrt(this.edges.length + 1)));
      this.drawEdges(pen, this.edges, colour("edge"), stressed ? alpha / 2 : alpha);
    }
    if (focus) this.drawEdges(pen, focus.neighbours.map((other) => [focus, other]), colour("accent"), 0.5);

    const visible = this.byLinks.filter((node) => {
      const x = this.left(node), y = this.top(node);
      return x > -20 && y > -20 && x < canvas.clientWidth + 20 && y < canvas.clientHeight + 20;
    });
    const layer = (node) => 2 * Boolean(stressed?.has(node)) + (this.colourOf(node) !== "sound");
    for (const node of [...visible].reverse().sort((a, b) => layer(a) - layer(b))) {
      pen.globalAlpha = !stressed || stressed.has(node) ? 1 : 0.18;
      pen.fillStyle = colour(this.colourOf(node));
      pen.beginPath();
      pen.arc(this.left(node), this.top(node), this.radius(node) + 2 * (node === focus), 0, 2 * Math.PI);
      pen.fill();
    }
    const named = visible.filter((node) => node !== focus && (!stressed || stressed.has(node)));
    Object.assign(pen, { globalAlpha: 1, font: `11px ${style.fontFamily}`, fillStyle: colour("text"), strokeStyle: colour("card") });
    this.drawLabels(pen, [...(focus ? [focus] : []), ...named.slice(0, Graph.LABELS * Math.min(this.scale / this.fitted, 12) ** 2)]);
  }

  drawEdges(pen, edges, strokeStyle, globalAlpha) {
    Object.assign(pen, { strokeStyle, globalAlpha, lineWidth: 1 / devicePixelRatio });
    for (const [a, b] of edges) {
      pen.beginPath();
      pen.moveTo(this.left(a), this.top(a));
      pen.lineTo(this.left(b), this.top(b));
      pen.stroke();
    }
  }

  drawLabels(pen, nodes) {
    const taken = [];
    Object.assign(pen, { lineWidth: 3, lineJoin: "round", textAlign: "center" });
    for (const node of nodes) {
      const text = node.title.length > 40 ? `${node.title.slice(0, 39)}…` : node.title;
      const half = pen.measureText(text).width / 2 + 4, y = Math.max(this.top(node) - this.radius(node) - 5, 10);
      const x = Math.min(Math.max(this.left(node), half), this.canvas.clientWidth - half);
      if (taken.some((other) => Math.abs(other.y - y) < 15 && Math.abs(other.x - x) < other.half + half)) continue;
      taken.push({ x, y, half });
      pen.strokeText(text, x, y);
      pen.fillText(text, x, y);
    }
  }
}
