// What the map and the full-screen map say about a turn.
import { hasDraft } from "../composer/draft-store.js";
import { hasFailed } from "./order.js";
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

export function textOf({ preview, role, status }) {
  return preview || (status === "streaming" ? "…" : role === "assistant" ? "No answer" : "No text");
}

// Each is { kind, text }. The kinds are "star", "warn", "strong", "name" and "plain".
export function badgesOf(turn) {
  const status = turn.status === "failed" && !turn.preview ? "failed" : STATUSES[turn.status];
  const isLaterPiece = turn.role === "assistant" && tree.turns.get(turn.parentId)?.role === "assistant";
  return [
    turn.starred && badge("star", "starred"),
    isLaterPiece && badge("plain", "continued"),
    turn.changesSetup && badge("plain", "new setup"),
    status && badge(hasFailed(turn) ? "warn" : "plain", status),
    ...turn.labels.map(({ name, is_main }) =>
      is_main ? badge("strong", "main") : badge(tree.open.has(turn) ? "strong" : "name", name),
    ),
    turn.model && turn.model !== tree.usualModel && badge("plain", turn.model.split("/").at(-1)),
  ].filter(Boolean);
}

// The first row of some takes counts them all, and tells of folded ones that are running or have failed.
export function takeBadgesOf(turn) {
  if (!turn.takes) return [];
  const { all, shown, canFold } = turn.takes;
  if (!canFold || turn !== shown[0]) return [badge("take", `take ${numbers.format(all.indexOf(turn) + 1)}`)];
  const rowed = new Set(shown);
  const folded = all.filter((take) => !rowed.has(take));
  const some = (kind, word, takes) =>
    takes.length > 0 && badge(kind, `${numbers.format(takes.length)} ${word}`);
  const inStatus = (wanted) => folded.filter(({ status }) => status === wanted);
  // One that has been tried again since is no news.
  const failed = folded.filter((take) => hasFailed(take) && take.sequence > shown.at(-1).sequence);
  return [
    badge("takes", counted(all.length, "take")),
    some("plain", "writing", inStatus("streaming")),
    some("plain", "waiting", inStatus("waiting")),
    some("warn", "failed", failed),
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
  const words = [textOf(turn), ...written, turn.starred && "starred", isMatch && "match"];
  return `${speakerOf(turn)}: ${words.filter(Boolean).join(", ")}`;
}
