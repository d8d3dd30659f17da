// Teaches htmx to grow a streaming reply in place, leaving the reader's selection alone.

let morph;

// `hx-swap="patch at:/2/0 keep:5"`: in the target's third child's first child, keep five and replace the rest.
export function patch(target, fragment, { at, keep }) {
  const container = at
    .split("/")
    .filter(Boolean)
    .reduce((element, index) => element?.children[index], target);
  if (!container) return;
  const fresh = [...fragment.children];
  for (const [index, element] of fresh.entries()) {
    const old = container.children[keep + index];
    const replacement = document.createDocumentFragment();
    replacement.append(element);
    if (old) morph(old, replacement, false);
    else container.append(replacement);
  }
  while (container.children.length > keep + fresh.length) container.lastElementChild.remove();
}

// htmx replaces a text node's whole value, which drops a selection inside it. This changes only its tail.
function extendTextNodes(oldElement, newElement) {
  for (let old = oldElement.firstChild, fresh = newElement.firstChild; old && fresh; ) {
    if (old.nodeName !== fresh.nodeName) return;
    if (old.nodeType === Node.TEXT_NODE && old.data !== fresh.data) {
      let same = 0;
      while (same < old.length && old.data[same] === fresh.data[same]) same += 1;
      old.replaceData(same, old.length - same, fresh.data.slice(same));
    }
    [old, fresh] = [old.nextSibling, fresh.nextSibling];
  }
}

htmx.registerExtension("coppice", {
  init(api) {
    morph = api.morph;
  },
  handle_swap(style, target, fragment, specification) {
    if (style !== "patch") return false;
    patch(target, fragment, specification);
    return [];
  },
  htmx_before_morph_node(_element, { oldNode, newNode }) {
    // An open menu has been given a position, which the server's copy lacks. So has a diagram its drawing.
    if (
      oldNode.matches(":popover-open") ||
      (oldNode.dataset?.diagram && oldNode.dataset.diagram === newNode.dataset?.diagram)
    )
      return false;
    // It only marks the place of a part of a grid that the page has already.
    if (newNode.matches("[data-held]")) return false;
    if (oldNode.closest(".prose")) extendTextNodes(oldNode, newNode);
    return true;
  },
});
