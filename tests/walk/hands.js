// Presses, types and looks from inside the page, which takes one call where Playwright's own take several.
window.hands = (() => {
  const plainFetch = fetch.bind(window);
  const crashes = [];
  let underWay = 0;
  let heard = {};
  let wake = () => {};

  function tracked(work) {
    return function (...given) {
      underWay += 1;
      return work.apply(this, given).finally(() => {
        underWay -= 1;
        wake();
      });
    };
  }

  window.fetch = tracked(async (...given) => {
    const response = await plainFetch(...given);
    if (response.status >= 500) crashes.push(`${response.status} from ${response.url}`);
    return response;
  });
  for (const name of ["text", "json"]) Response.prototype[name] = tracked(Response.prototype[name]);
  addEventListener("error", ({ message }) => crashes.push(message));
  addEventListener("unhandledrejection", ({ reason }) => crashes.push(String(reason?.stack ?? reason)));

  window.WebSocket = class extends WebSocket {
    constructor(...given) {
      super(...given);
      this.addEventListener("message", ({ data }) => {
        const frame = JSON.parse(data);
        if (frame.view === heard.view) heard.revision = markup.revisionIn(frame) ?? heard.revision;
        wake();
      });
    }

    send(data) {
      const message = JSON.parse(data);
      heard = { view: message.view, revision: markup.revisionIn(message) };
      super.send(data);
    }
  };

  const nextTask = () => scheduler.postTask(() => {}, { priority: "background" });

  function news(milliseconds) {
    return new Promise((resolve) => {
      wake = resolve;
      setTimeout(resolve, milliseconds);
    });
  }

  async function quiet() {
    do {
      while (underWay) await news(1000);
      await nextTask();
    } while (underWay);
  }

  function click(element, options = {}) {
    const event = { bubbles: true, cancelable: true, composed: true, detail: 1, ...options };
    element.dispatchEvent(new PointerEvent("pointerdown", event));
    if (element.dispatchEvent(new MouseEvent("mousedown", event))) element.focus({ preventScroll: true });
    element.dispatchEvent(new MouseEvent("mouseup", event));
    element.dispatchEvent(new PointerEvent("click", event));
  }

  function isUsable(element) {
    const isCovered = markup.region("dialog")?.contains(element) === false;
    return element.checkVisibility({ visibilityProperty: true }) && !element.disabled && !isCovered;
  }

  const isLabelled = (label) => (element) => new RegExp(`^(?:${label})$`).test(markup.labelOf(element));

  // Opens the menus that it is in.
  function reveal(element) {
    const menu = element?.closest("[popover]");
    const opener = menu && document.querySelector(`[popovertarget="${menu.id}"]`);
    if (opener && !isUsable(opener)) reveal(opener);
    if (opener && isUsable(opener)) click(opener);
  }

  function control(region, label) {
    const candidates = markup.controlsIn(markup.region(region)).filter(isLabelled(label));
    if (!candidates.some(isUsable)) reveal(candidates[0]);
    const found = candidates.find(isUsable);
    if (!found) for (const menu of document.querySelectorAll(".menu:popover-open")) menu.togglePopover(false);
    return found;
  }

  function field(region, label) {
    return markup.fieldsIn(markup.region(region)).filter(isLabelled(label)).findLast(isUsable);
  }

  async function clickAndWait(element, options) {
    if (!element) return false;
    click(element, options);
    await quiet();
    return true;
  }

  // Gives the label. The second half of a double click comes at once, or once the page has answered the first.
  async function press(region, label, twice) {
    const element = control(region, label);
    if (!element) return false;
    const first = markup.labelOf(element);
    if (!twice) return (await clickAndWait(element)) && first;
    element.scrollIntoView({ block: "nearest" });
    const { x, y, width, height } = element.getBoundingClientRect();
    const underPointer = () => document.elementFromPoint(x + width / 2, y + height / 2)?.closest("button, a");
    const isInMenu = element.closest("[popover]");
    click(element);
    if (twice === "slowly") await quiet();
    const second = !isInMenu && underPointer();
    if (second && markup.labelOf(second) === first) click(second, { detail: 2 });
    await quiet();
    return first;
  }

  function type(region, label, text) {
    const element = field(region, label);
    if (!element || element.readOnly) return false;
    element.focus({ preventScroll: true });
    element.select();
    return document.execCommand("insertText", false, text);
  }

  async function choose(region, label, text) {
    const select = field(region, label);
    const option = [...(select?.options ?? [])].find((each) => each.text.startsWith(text));
    if (!option) return false;
    select.value = option.value;
    for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
    await quiet();
    return true;
  }

  // Gives the words of the choice that it ticked.
  function tick(region, index) {
    const boxes = markup.fieldsIn(markup.region(region)).filter((each) => /checkbox|radio/.test(each.type));
    const box = boxes[index % boxes.length];
    if (box && !box.checked) click(box);
    return box ? markup.labelOf(box) : false;
  }

  function tickNamed(region, label) {
    const box = field(region, label);
    if (box && !box.checked) click(box);
    return box ? markup.labelOf(box) : false;
  }

  // For a link that loads another page, and so would end this call.
  function follow(region, label) {
    const link = control(region, label);
    if (link) setTimeout(() => click(link));
    return Boolean(link);
  }

  // For what comes with a script that is fetched on first use, which `quiet` cannot see.
  async function offers(region, label) {
    const isThere = () =>
      [...markup.controlsIn(markup.region(region)), ...markup.fieldsIn(markup.region(region))]
        .filter(isLabelled(label))
        .some(isUsable);
    for (let tries = 0; tries < 200 && !isThere() && !markup.problem(); tries += 1) await news(25);
    await quiet();
    return isThere();
  }

  async function read(what, waitFor) {
    if (waitFor) await news(waitFor);
    await quiet();
    return JSON.stringify(markup[what]());
  }

  function selectWord(region, word) {
    for (const said of markup.saidIn(markup.region(region))) {
      const walker = document.createTreeWalker(said, NodeFilter.SHOW_TEXT);
      while (walker.nextNode()) {
        const [node, at] = [walker.currentNode, walker.currentNode.data.indexOf(word)];
        if (at < 0) continue;
        const { promise, resolve } = Promise.withResolvers();
        document.addEventListener("selectionchange", () => resolve(true), { once: true });
        document.activeElement.blur();
        getSelection().removeAllRanges();
        getSelection().setBaseAndExtent(node, at, node, at + word.length);
        return promise;
      }
    }
    return false;
  }

  // The map draws only the rows in view, and folds long runs.
  function* everyRow() {
    const map = markup.region("map");
    if (!map?.clientHeight) return;
    const scrollTo = (top) => {
      if (map.scrollTop === top) return;
      map.scrollTop = top;
      map.dispatchEvent(new Event("scroll"));
    };
    for (let top = 0; top < map.scrollHeight; top += map.clientHeight) {
      scrollTo(top);
      for (let fold; (fold = markup.rowElements().map(markup.openerOf).find(Boolean)); ) click(fold);
      yield* markup.rowElements().filter(markup.rowId);
    }
  }

  function rows() {
    const found = new Map();
    for (const element of everyRow()) found.set(markup.rowId(element), markup.row(element));
    return [...found.values()];
  }

  function clickRow(id, ctrlKey) {
    const row = everyRow().find((element) => markup.rowId(element) === id);
    return clickAndWait(row, { ctrlKey });
  }

  const openChat = (id) => clickAndWait(markup.chatLinks().find((link) => link.href.includes(id)));

  async function fetched(address) {
    const response = await plainFetch(address, { cache: "no-store" });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    return { status: response.status, revision: markup.revisionOf(page), served: markup.served(page) };
  }

  async function look(withFresh, waitFor) {
    if (waitFor) await news(waitFor);
    await quiet();
    const address = location.href;
    const fresh = withFresh ? await fetched(address) : null;
    await quiet();
    const entry = navigation.currentEntry.key;
    const neighbours = [-1, 1].map((step) => navigation.entries()[navigation.currentEntry.index + step]);
    const [can_go_back, can_go_forward] = neighbours.map((each) => Boolean(each && markup.isAChat(each.url)));
    const live = { ...markup.live(), address: location.href, entry, can_go_back, can_go_forward, crashes };
    const seen = { served: markup.served(document), live, rows: rows(), heard: heard.revision ?? -1 };
    return JSON.stringify({ ...seen, fresh: address === location.href ? fresh : null });
  }

  // Waits for it to open, unless the page says why it will not.
  async function form(region) {
    for (let tries = 0; tries < 200 && !markup.region(region) && !markup.problem(); tries += 1)
      await news(25);
    return JSON.stringify(markup.live().forms.find((each) => each.region === region) ?? null);
  }

  const pathTo = async (turnId) => JSON.stringify((await fetched(markup.pathAddress(turnId))).served);

  return {
    ...{ press, follow, type, choose, tick, tickNamed, selectWord, clickRow, openChat },
    ...{ offers, look, read, form, pathTo },
  };
})();
