// Marks the words that a reviewer searched for, in whichever spellings the server found on this page.
const MOST_HITS = 500;
const PLACES = [
  ".bar h1, .turn__body, .turn__instruction q, .thread .box--fact, .system-prompt > div",
  ".setup-difference__prompt, .review-words",
].join();

const spellings = JSON.parse(document.getElementById("hit-spellings").textContent);
const wanted = spellings.map((each) => each.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");

function* hitsIn(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    for (const { 0: word, index } of walker.currentNode.data.matchAll(new RegExp(wanted, "giu"))) {
      const range = new Range();
      range.setStart(walker.currentNode, index);
      range.setEnd(walker.currentNode, index + word.length);
      yield range;
    }
  }
}

if (wanted) {
  const places = document.querySelectorAll(PLACES);
  const hits = [...places].flatMap((place) => [...hitsIn(place)]).slice(0, MOST_HITS);
  for (const hit of hits) hit.startContainer.parentElement.closest("details")?.setAttribute("open", "");
  CSS.highlights?.set("found", new Highlight(...hits));
}
