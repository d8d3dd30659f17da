// How full the context would be if the draft were sent.

import { on } from "../lib/events.js";
import { draftFiles } from "./attachments.js";
import { isChanged } from "./drafts.js";

const PLACEHOLDER_TOKENS = 20;
const NEARLY_FULL = 0.9;

const composer = document.getElementById("composer");
const short = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

// The server's estimate: four ASCII characters make a token, and any other character makes one.
function tokensIn(text = "") {
  const others = text.replace(/\p{ASCII}+/gu, "").length;
  return Math.ceil((text.length - others) / 4) + others;
}

// A PDF's pages count where the model takes them. The newest files get the room.
function tokensOfPages({ pdfPages = 0, pageTokens = 0 }) {
  const pdfs = draftFiles().filter(({ kind }) => kind === "pdf");
  return pageTokens * pdfs.reduceRight((sum, { pages }) => (sum + pages <= pdfPages ? sum + pages : sum), 0);
}

function lacks(model, ability) {
  return model.selectedOptions[0].dataset.lacks?.split(" ").includes(ability);
}

function fileTokens(file, model) {
  return file.kind === "image" && lacks(model, "pictures") ? PLACEHOLDER_TOKENS : file.tokens;
}

// On a new chat. Later, the server's count includes them.
function toolTokens(model) {
  if (lacks(model, "tools")) return 0;
  const ticked = [...document.querySelectorAll("#new-setup [name=tools]:checked")];
  return ticked.reduce((sum, tool) => sum + Number(tool.dataset.tokens), 0);
}

function update() {
  const button = document.getElementById("meter");
  // A grid has none.
  if (!button) return;
  const { model, text, system_prompt, context_budget, instructions, use_instructions } = composer.elements;
  const changed = document.getElementById("next-setup")?.dataset;
  // Where old turns are cut is worked out only for the branch's own model, or for a changed setup.
  const isPlanned = changed?.planned || (!isChanged(model) && composer.elements.conversation.value);
  const plan = changed?.planned ? changed : button.dataset;
  const budgets = [isPlanned ? plan.budget : model.selectedOptions[0].dataset.budget, context_budget?.value];
  const budget = Math.min(...budgets.filter(Boolean));
  const pages = tokensOfPages(model.selectedOptions[0].dataset);
  const files = draftFiles().reduce((sum, file) => sum + fileTokens(file, model), pages);
  const path = Number(isPlanned ? plan.planned : plan.whole);
  const tokens = path + files + toolTokens(model) + tokensIn(text.value) + tokensIn(system_prompt?.value);
  draw(button, tokens + (use_instructions?.checked ? tokensIn(instructions.value) : 0), budget);
}

function draw(button, tokens, budget) {
  const [ring, figure] = button.children;
  const limit = Number.isFinite(budget) ? ` of ${short.format(budget)}` : "";
  figure.textContent = `${short.format(tokens)}${limit} tokens`.toLowerCase();
  figure.hidden = tokens / budget < NEARLY_FULL;
  ring.style.setProperty("--filled", tokens / budget);
  button.hidden = tokens === 0;
  button.ariaLabel = `Context: ${figure.textContent}`;
  button.title = `${button.ariaLabel}. See what will be sent`;
}

document.addEventListener("input", ({ target }) => target.form === composer && update());
on("files:changed", update);
on("conversation:changed", update);
