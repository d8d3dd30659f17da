// All that the walk knows of the page's markup. It reads the live page and a fetched one alike.
window.markup = (() => {
  const ID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
  // The earlier pieces of a continued reply are hidden.
  const TURN = "article[data-turn-id]:not([hidden])";
  const COLUMN = "section[aria-label^='Branch ']";
  const EDITOR = "form:has([aria-label='Edited text'])";
  const REGIONS = {
    page: "body",
    header: "#chat-header",
    composer: "#composer",
    banners: "#undo",
    replays: "#replays",
    notice: "#notice",
    dialog: "dialog[open]",
    map: "[role=tree]",
    selection: "[aria-label='Selected turns']",
    sidebar: "nav[aria-label=Conversations]",
    pending: "#next-setup",
  };
  const NUMBERED = { column: COLUMN, cell: "article.cell", foot: ".grid__foot" };

  const all = (root, selector) => [...(root?.querySelectorAll(selector) ?? [])];
  const squeezed = (text) => text?.replace(/\s+/g, " ").trim() ?? "";
  const textOf = (element) => squeezed(element?.textContent);
  const idsIn = (address) => address?.match(ID) ?? [];
  const labelOf = (element) =>
    element.getAttribute("aria-label") ?? textOf(element.labels?.[0] ?? element);
  const controlsIn = (root) => all(root, "button, a[href]").filter((each) => !each.closest("[hidden]"));
  const fieldsIn = (root) => all(root, "textarea, select, input:not([type=hidden])");

  // A name from REGIONS, or "turn:ID", "editor:ID", "column:INDEX", "cell:INDEX" or "foot:INDEX".
  function region(name, page = document) {
    const [kind, key] = name.split(":");
    if (kind === "turn") return page.querySelector(`article[data-turn-id="${key}"]`);
    if (kind === "editor") return region(`turn:${key}`)?.querySelector(EDITOR);
    return kind in NUMBERED ? all(page, NUMBERED[kind])[key] : page.querySelector(REGIONS[kind]);
  }

  const saidIn = (article) => all(article, ".turn__body :is(blockquote, .turn__typed, .prose)");

  // What each field becomes at the rules in `root`, by its label.
  function setupIn(root) {
    const valueOf = (term) => {
      const value = term.nextElementSibling.cloneNode(true);
      for (const old of all(value, "del")) old.remove();
      return textOf(value);
    };
    return Object.fromEntries(all(root, ".setup-mark dt").map((term) => [textOf(term), valueOf(term)]));
  }

  function turn(article) {
    const { turnId, role, status } = article.dataset;
    const tags = all(article, "footer .tag").map(textOf);
    const said = saidIn(article).filter((each) => !each.parentElement.closest(".prose"));
    return {
      id: turnId,
      role,
      status,
      text: said.map(textOf).join(" "),
      fact: all(article, ".box--fact").map(textOf).join(" "),
      setup: setupIn(article),
      instruction: textOf(article.querySelector(".turn__instruction")),
      is_carried: article.querySelector(".turn__carried") !== null,
      is_sent: !article.matches(".turn--unseen") && !tags.some((tag) => /left out|not sent/i.test(tag)),
      is_starred: article.querySelector("[aria-label=Starred]") !== null,
      model: article.querySelector(".turn__credit")?.title.split("/").at(-1) ?? "",
      pager: textOf(article.querySelector("[aria-label='Versions of this turn']")),
      controls: controlsIn(article)
        .filter((each) => !each.closest(EDITOR))
        .map(labelOf)
        .filter((label) => !/draft/i.test(label)),
    };
  }

  // What the server draws, and so what a fresh page must agree on.
  function served(page) {
    const [header, columns] = [region("header", page), all(page, COLUMN)];
    return {
      title: textOf(header?.querySelector("h1")),
      name: textOf(header?.querySelector("#branch-name")),
      is_main: all(header, ".tag").some((tag) => textOf(tag) === "main line"),
      is_fork: page.querySelector("#fork-mark, #place[data-fork]") !== null,
      system_prompt: textOf(page.querySelector("#system-prompt")),
      threads: (columns.length ? columns : [page]).map((each) => all(each, TURN).map(turn)),
      headings: columns.map((column) => textOf(column.querySelector("header"))),
      replays: [...(region("replays", page)?.children ?? [])].map(textOf),
      can_stop: controlsIn(region("composer", page)).some((each) => /^Stop/.test(labelOf(each))),
      chats: chatLinks(page).map((link) => [idsIn(link.getAttribute("href"))[0], textOf(link)]),
    };
  }

  const chatLinks = (page = document) => all(region("sidebar", page), "a[href^='/c/']");

  const rowElements = () => all(region("map"), "[role=treeitem]");
  const rowId = (element) => idsIn(element.getAttribute("href"))[1];
  const closedIn = (element) =>
    element.querySelector(":not(.map__row--listing) > .map__takes") ?? element.querySelector(".map__twisty");
  // What to click for the turns or takes that a row has folded away.
  const openerOf = (element) =>
    element.ariaExpanded === "false" && (rowId(element) ? closedIn(element) : element);

  function row(element) {
    const badges = all(element, ".tag").map(textOf);
    return {
      id: rowId(element),
      text: textOf(element.querySelector(".map__text")),
      badges: badges.filter((badge) => !/^(draft|editing|writing|model-.|take \d+|\d+ takes)$/.test(badge)),
      is_running: badges.includes("writing"),
      is_starred: element.ariaLabel.endsWith("starred"),
    };
  }

  function problem() {
    const alerts = all(document, "[role=alert]").filter((each) => each.checkVisibility());
    return alerts.map(textOf).join(" ").trim();
  }

  function models(form) {
    const picker = fieldsIn(form).find((each) => labelOf(each) === "Model" && each.checkVisibility());
    const chips = controlsIn(form).map((each) => labelOf(each).match(/^Remove (.+)/)?.[1]);
    // An experiment's dialog has only chips.
    if (!picker) return chips.filter((label) => label?.startsWith("model-"));
    const first = textOf(picker.selectedOptions[0]);
    return [first, ...chips.filter(Boolean).map((label) => (label === "Another take" ? first : label))];
  }

  function form(element, name) {
    const typedIn = fieldsIn(element).filter((each) =>
      each.matches("textarea, [type=number], :not(select, [type])"),
    );
    const fields = Object.fromEntries(typedIn.map((each) => [labelOf(each), each.value]));
    return { region: name, text: squeezed(element.innerText), fields, models: models(element) };
  }

  // What only a page that is in use has.
  function live() {
    const [composer, dialog, main] = [region("composer"), region("dialog"), document.querySelector("main")];
    const editors = all(document, EDITOR).map((each) =>
      form(each, `editor:${each.closest(TURN).dataset.turnId}`),
    );
    const outsideTheMap = [...controlsIn(main), ...chatLinks()].filter((each) => each.checkVisibility());
    return {
      conversation: idsIn(location.pathname)[0] ?? "",
      box: composer?.querySelector("[aria-label=Message]").value ?? "",
      models: models(composer),
      pending: setupIn(region("pending")),
      pending_field: JSON.parse(composer?.elements.setup?.value || "{}"),
      forms: dialog ? [...editors, form(dialog, "dialog")] : editors,
      leads_to_a_draft: outsideTheMap.some((each) => /draft/i.test(`${labelOf(each)} ${textOf(each)}`)),
      is_gone: !composer || /(?<!prompt to replay )has been pruned/.test(textOf(main)),
      can_restore: controlsIn(document).some((each) => labelOf(each) === "Restore"),
      problem: problem(),
    };
  }

  function grid() {
    const cell = (article) => ({
      text: textOf(article.querySelector(".cell__body")),
      status: article.dataset.status,
      is_picked: article.querySelector("[aria-pressed=true]") !== null,
    });
    return {
      prompts: all(document, "[role=rowheader] h2").map(textOf),
      cells: all(document, NUMBERED.cell).map(cell),
      picks: all(document, ".grid__tally b").map((each) => Number.parseInt(textOf(each), 10)),
    };
  }

  const passages = () => all(document, ".one-text__passage").map(textOf);
  // Not the page of one text, nor a grid, which only their own operations can read.
  const isAChat = (address) => /^\/(c\/[0-9a-f/-]+(compare\/)?)?$/.test(new URL(address).pathname);

  // The page's revision, and the one that a message on the socket brings the tab up to.
  const revisionOf = (page) =>
    Number(page.querySelector("[data-revision][data-conversation]")?.dataset.revision ?? 0);
  const revisionIn = (message) => message.reload ?? message.revision;
  const pathAddress = (turnId) => `/c/${idsIn(location.pathname)[0]}/${turnId}/?fork=1`;

  return {
    ...{ region, controlsIn, fieldsIn, labelOf, saidIn, chatLinks, rowElements, rowId, openerOf },
    ...{ served, live, row, problem, revisionOf, revisionIn, pathAddress, grid, passages, isAChat },
  };
})();
