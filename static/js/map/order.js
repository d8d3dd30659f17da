// Puts each turn's children in order, and folds takes.
//
// The order rests only on when turns were made and on their kinds, so it holds as the tree grows, and whatever is
// opened, named or starred. Only which child goes straight on can change.
//
// Each turn gets `sides`, the turns that step to the right below its row, and then `onward`, the one in its own lane.
// Those get it as their `host`. That is their parent, except that takes are listed together, before the turns that
// follow the first of them to be answered. A take also gets `takes`, which it shares with the others.

// A fork made within this many turns of its parent is a second try, and goes straight on. A later one is a tangent,
// and leaves the line that is there alone. Otherwise either each edit or each tangent would cost a lane.
const SECOND_TRY = 10;

const NONE = Object.freeze([]);

const isReply = (turn) => turn.role === "assistant";
// Only a reviewer's map has pruned turns.
const isPruned = (turn) => turn?.labels.some((label) => label.is_pruned);
export const startsColumn = (turn) => turn.labels.some((label) => label.is_column);
const stepsAside = (turn) => turn.isAside || startsColumn(turn) || (isPruned(turn) && !isPruned(turn.parent));

function rankOf(turn) {
  if (stepsAside(turn)) return 0;
  return turn.sequence - turn.parent?.sequence > SECOND_TRY ? 1 : 2;
}

// Gives the turns that start at the top. With a filter, `reaching` has all that are shown, and nothing is folded.
export function arrange(tree, { kept, listed }, reaching) {
  for (const turn of tree.ordered.toReversed()) weigh(turn, kept);
  const top = { id: "top", children: tree.roots, labels: [], waiting: NONE };
  placeChildren(top, listed, reaching);
  const first = [...top.sides, top.onward].filter(Boolean).sort((a, b) => startsColumn(a) - startsColumn(b));
  for (const turn of first) Object.assign(turn, { host: null, startsBranch: first.length > 1 });
  for (const turn of tree.ordered)
    if (!reaching && isPlain(turn)) placeOnlyChild(turn);
    else placeChildren(turn, listed, reaching);
  return first;
}

// A reply's `answer` is the first turn that went on from any of its pieces.
function weigh(turn, kept) {
  turn.size = 1;
  turn.answer = null;
  turn.host = null;
  turn.takes = null;
  turn.startsBranch = false;
  turn.waiting = NONE;
  turn.standsOut = !isReply(turn) || turn.starred || turn.labels.length > 0 || kept.has(turn.id);
  for (const child of turn.children) {
    turn.size += child.size;
    turn.standsOut ||= child.standsOut;
    const answer = isReply(turn) && !stepsAside(child) && (isReply(child) ? child.answer : child);
    if (answer && (!turn.answer || answer.sequence < turn.answer.sequence)) turn.answer = answer;
  }
}

function isPlain({ children, waiting, labels }) {
  return children.length <= 1 && !waiting.length && !labels.length && !children.some(stepsAside);
}

// Most turns of a big tree are like this, and it takes a fraction of the time.
function placeOnlyChild(turn) {
  turn.sides = NONE;
  turn.onward = turn.children[0] ?? null;
  if (turn.onward) turn.onward.host = turn;
}

function placeChildren(turn, listed, reaching) {
  const shown = (turns) => (reaching ? turns.filter((each) => reaching.has(each)) : turns);
  const others = turn.children.filter((child) => !isReply(child)).sort((a, b) => rankOf(a) - rankOf(b));
  const allReplies = turn.children.filter(isReply);
  const replies = foldTakes(turn, allReplies, reaching && shown(allReplies), listed);
  let order;
  let onward;
  if (!allReplies.length || turn.answer?.parent === turn) {
    const prompts = others.filter((each) => !stepsAside(each));
    order = [...others.filter(stepsAside), ...replies, ...turn.waiting, ...prompts];
    onward = !turn.labels.some((label) => label.is_end) && prompts.at(-1);
  } else {
    onward = firstAnswered(allReplies) ?? (replies.length === 1 && replies[0]);
    order = [...others, ...replies, ...turn.waiting];
    if (replies.includes(onward)) onward.waiting = order.splice(order.indexOf(onward) + 1);
  }
  turn.onward = null;
  turn.sides = [];
  for (const child of shown(order)) {
    child.host = turn;
    child.startsBranch = child !== onward;
    if (child === onward) turn.onward = child;
    else turn.sides.push(child);
  }
}

function firstAnswered(replies) {
  const answered = replies.filter((reply) => reply.answer && !stepsAside(reply));
  return answered.sort((a, b) => a.answer.sequence - b.answer.sequence)[0];
}

// Gives the replies that have rows. A take with nothing to tell it from the others has none, until they are listed.
function foldTakes({ id }, all, matching, listed) {
  if (all.length < 2) return matching ?? all;
  const shown = matching ?? all.filter((take) => take.standsOut);
  if (!matching && !shown.length) shown.push(all.findLast((take) => !hasFailed(take)) ?? all.at(-1));
  const canFold = !matching && shown.length < all.length;
  const isListed = canFold && listed.has(id);
  const takes = { key: id, all, shown: isListed ? all : shown, canFold, isListed };
  for (const take of all) take.takes = takes;
  return takes.shown;
}

export function hasFailed({ status }) {
  return status === "failed" || status === "blocked";
}
