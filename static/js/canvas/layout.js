// Places a card for every turn, from the top down. A node's `x` and `y` are its card's centre.
import { d3 } from "./d3.js";

export const CARD = { width: 232, height: 68 };
const STEP = { x: CARD.width + 24, y: CARD.height + 28 };

// Gives the `nodes` by turn id, and the `bounds` of their cards along each axis.
export function layOut(tree) {
  // Linked here, as d3's own linking works out heights, in time that is the square of a chain's length.
  const lone = (turn) => d3.hierarchy(turn, () => null);
  const top = lone({});
  const nodes = new Map();
  for (const turn of tree.ordered) {
    const node = lone(turn);
    node.parent = nodes.get(turn.parentId) ?? top;
    node.depth = node.parent.depth + 1;
    node.parent.children ??= [];
    node.parent.children.push(node);
    nodes.set(turn.id, node);
  }
  d3
    .tree()
    .nodeSize([STEP.x, STEP.y])
    .separation(() => 1)(top);
  for (const root of top.children ?? []) root.parent = null;
  return { nodes, bounds: { x: span(nodes, "x"), y: span(nodes, "y") } };
}

function span(nodes, axis) {
  let start = nodes.values().next().value?.[axis] ?? 0;
  let end = start;
  for (const node of nodes.values()) {
    start = Math.min(start, node[axis]);
    end = Math.max(end, node[axis]);
  }
  return { start: start - STEP[axis] / 2, length: end - start + STEP[axis], middle: (start + end) / 2 };
}
