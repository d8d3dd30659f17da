// What the map and the canvas say about a turn.
import { hasDraft } from "../composer/draft-store.js";
import { tree } from "./tree.js";

const SPEAKERS = { user: document.body.dataset.speaker ?? "You", assistant: "Reply", note: "Note" };
const STATUSES = {
  failed: "incomplete",
  blocked: "blocked",
  stopped: "stopped",
  streaming: "writing",
  waiting: "waiting",
};
const numbers = new Intl.NumberFormat("en");

export function counted(count, one, many = `${one}s`) {
  return `${numbers.format(count)} ${count === 1 ? one : many}`;
}

export function speakerOf(turn) {
  return SPEAKERS[turn.role];
}

// Each is { kind, text }. The kinds are "star", "warn", "strong", "name" and "plain".
export function badgesOf(turn) {
  const status = turn.status === "failed" && !turn.preview ? "failed" : STATUSES[turn.status];
  const isLaterPiece = turn.role === "assistant" && tree.turns.get(turn.parentId)?.role === "assistant";
  const isProblem = turn.status === "failed" || turn.status === "blocked";
  return [
    turn.starred && badge("star", "★"),
    isLaterPiece && badge("plain", "continued"),
    status && badge(isProblem ? "warn" : "plain", status),
    ...turn.labels.map(({ name, is_main }) =>
      is_main ? badge("strong", "main") : badge(tree.open.has(turn) ? "strong" : "name", name),
    ),
    turn.model && turn.model !== tree.usualModel && badge("plain", turn.model.split("/").at(-1)),
  ].filter(Boolean);
}

export function draftBadgesOf(turn) {
  return [
    hasDraft(turn.id) && badge("strong", "draft"),
    hasDraft(`edit:${turn.id}`) && badge("strong", "editing"),
  ].filter(Boolean);
}

export function badge(kind, text) {
  return { kind, text };
}

// What is written comes first and in order, so that voice control can find the row by it.
export function spokenName(turn, badges, isMatch) {
  const written = badges.filter(({ kind }) => kind !== "star").map(({ text }) => text);
  const words = [turn.preview || "no text", ...written, turn.starred && "starred", isMatch && "match"];
  return `${speakerOf(turn)}: ${words.filter(Boolean).join(", ")}`;
}
