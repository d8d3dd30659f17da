// The commands of Ctrl+K. They are the page's own links and buttons, so there is no second list to keep.
import { showFailure } from "../composer/notice.js";
import { openDialog } from "../lib/dialog.js";
import { turnElement } from "./place.js";

const CONTROLS = ":is(a[href], button):not([popovertarget], [data-toggle=sidebar])";
const LEFT_OUT =
  '[data-palette=""], :disabled, #open-search, .brand, .picker__find, .also__chosen *, .approval--decided *';
const BANNERS = ".dock .banner, #many-outcome";
const DOCUMENTS = { docx: "Word", markdown: "Markdown", html: "HTML" };
// Those keys that no attribute names. See thread/turn-keys.js.
const KEYS = {
  "[data-fork-at]": "F",
  "[name=starred]": "S",
  "#to-main-line": "Alt M",
  "[data-palette='Keyboard shortcuts']": "?",
};
const DESTROYS = /^(Delete|Erase|Prune|Keep only)/;
const QUOTED_LENGTH = 44;

const all = (selector, within = document) => [...(within?.querySelectorAll(selector) ?? [])];
const tidy = (text) => text.replace(/\s+/g, " ").trim();

// Each has { id, about, name, icon, keys, words, isHarmless, run }.
export function commandsOnPage(focusedTurnId) {
  const turn = turnElement(focusedTurnId) ?? all("article[data-turn-id]:not([hidden])").at(-1);
  const named = all("[data-palette]").filter((each) => !each.closest("article, dialog"));
  const groups = [
    [
      "Go to",
      all(CONTROLS, document.getElementById("sidebar")).filter(
        (each) => !each.closest(`#conversations, ${BANNERS}`),
      ),
    ],
    [
      "This chat",
      all(CONTROLS, document.getElementById("chat-header")).filter(({ id }) => id !== "branch-name"),
    ],
    ...all(".column__head").map((head, index) => [
      `Column ${index + 1}: ${head.querySelector("h2").textContent}`,
      all(CONTROLS, head),
    ]),
    ...all(".grid__head").map((head, index) => [
      head.ariaLabel,
      [...all(CONTROLS, all(".grid__foot")[index] ?? head), ...all(CONTROLS, head)],
    ]),
    ...(turn ? groupsOf(turn) : []),
    ...all(BANNERS).map((banner) => [tidy(banner.firstElementChild.textContent), all(CONTROLS, banner)]),
    ["Message", all(`#composer-controls ${CONTROLS}, #composer-controls select`)],
    ["More", named],
    ["Settings", all("#search [data-palette]")],
  ];
  const commands = new Map();
  const taken = new Set();
  for (const [about, controls] of groups)
    for (const control of controls.filter(isOffered)) {
      const command = commandFor(control, about);
      // A narrow screen has a second copy of some.
      const names = [control, command.id, ...(control.href ? [control.href] : [])];
      if (command.name && !names.some((name) => taken.has(name))) commands.set(command.id, command);
      for (const name of names) taken.add(name);
    }
  return [...[...commands.values()].flatMap(withFormats), ...modelCommands()];
}

function groupsOf(turn) {
  const shown = all("button:not(.turn__footer *, .approval *)", turn).filter((each) =>
    each.checkVisibility(),
  );
  return [
    // Nobody should approve a call without seeing its arguments.
    ...all(".approval", turn).map((card) => [
      tidy(card.querySelector("pre").textContent),
      all("button", card),
    ]),
    [describe(turn), [...all(`.turn__footer ${CONTROLS}, [data-palette]`, turn), ...shown]],
  ];
}

function withFormats(command) {
  if (command.name !== "Export…") return command;
  const documents = Object.entries(DOCUMENTS).map(([format, label]) => ({
    ...command,
    id: `${command.id} ${format}`,
    name: `Export to ${label}…`,
    run: () => exportTo(format, command.dialogUrl).catch(showFailure),
  }));
  return [command, ...documents];
}

async function exportTo(format, url) {
  const [{ chooseFormat }] = await Promise.all([import("../results/download.js"), openDialog(url)]);
  chooseFormat(document.querySelector("#dialog form"), format);
}

function isOffered(control) {
  if (control.matches(LEFT_OUT)) return false;
  // One that is hidden and named is there for this list alone.
  return control.matches("[data-palette]") || !control.closest("[hidden]");
}

function describe(turn) {
  const words = turn.querySelector(".turn__body :is(p, li, h1, h2, h3):not(details *)");
  const text = tidy((words ?? turn.querySelector(".turn__body"))?.textContent ?? "");
  const opening =
    text.length > QUOTED_LENGTH ? `${text.slice(0, QUOTED_LENGTH).replace(/ \S*$/, "")}…` : text;
  const whose = { user: "Your message", note: "The note" }[turn.dataset.role] ?? "The reply";
  return opening ? `${whose} “${opening}”` : whose;
}

function commandFor(control, about) {
  const isModel = control.id === "composer-model";
  const name = isModel ? "Change the model" : nameOf(control) + whichOne(control);
  const opener = document.querySelector(`[data-group][popovertarget="${control.closest(".menu")?.id}"]`);
  const opens = control.matches(
    "a:not([data-goes-on]), select, [hx-get], [data-toggle], [data-select], [aria-haspopup]",
  );
  return {
    id: `${subjectOf(control) || about} ${name.replace(/…$/, "")}`,
    about,
    name,
    ...(isModel ? { icon: "cpu" } : { icon: control.closest("[data-icon]")?.dataset.icon ?? "command" }),
    keys: keysOf(control),
    words: `${control.title} ${opener?.textContent ?? ""} ${control.closest("article") ? "turn message reply" : about}`,
    // It only goes somewhere or opens something.
    isHarmless: opens && !DESTROYS.test(name),
    dialogUrl: control.getAttribute("hx-get"),
    isInSidebar: Boolean(control.closest("#sidebar")),
    run: () => (control.matches("select") ? choose(control) : control.click()),
  };
}

// Not by what a turn says, which grows while it streams. A model's next call may stand where the last one did.
function subjectOf(control) {
  const [turn, card] = [control.closest("article"), control.closest(".approval")];
  return card ? `${card.id} ${turn.dataset.cycle}` : (turn ?? control.closest(".banner"))?.id;
}

// A reply may ask to run several tools, and hold several blocks of code.
function whichOne(control) {
  const tool = control.closest(".approval")?.querySelector("b");
  if (tool) return ` ${tool.textContent}`;
  const label = `button[aria-label="${CSS.escape(control.ariaLabel)}"]`;
  const alike = all(label, control.closest(".turn__body"));
  return alike.length > 1 ? ` ${alike.indexOf(control) + 1}` : "";
}

function nameOf(control) {
  const label = control.cloneNode(true);
  for (const aside of all("kbd, .soft", label)) aside.remove();
  return tidy(control.dataset.palette || control.ariaLabel || label.textContent);
}

function keysOf(control) {
  const unnamed = Object.keys(KEYS).find((selector) => control.matches(selector));
  return control.dataset.key?.toUpperCase() ?? control.querySelector("kbd")?.textContent ?? KEYS[unnamed];
}

function choose(select) {
  const finder = select.closest(".picker")?.querySelector(".picker__find");
  if (finder) return finder.click();
  select.focus();
  select.showPicker?.();
}

function modelCommands() {
  const others = all("#composer-model option:not(:checked, :disabled)").filter(({ value }) => value);
  return others.map(({ value, text, parentElement: group }) => ({
    id: `model ${value}`,
    about: `Models: ${group.label ?? "other"}`,
    name: `Use ${tidy(text)}`,
    icon: "cpu",
    words: `change switch model ${value}`,
    run() {
      const select = document.getElementById("composer-model");
      select.value = value;
      for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
    },
  }));
}
