// A pattern from the nodes and arcs that were chosen in a drawing.

export function asLabel(label) {
  if (/^[\p{L}-][\p{L}\d'-]*$/u.test(label)) return label;
  return /^\S+$/.test(label) ? `"${label.replace(/["\\]/g, "\\$&")}"` : asRegex(label);
}

const asRegex = (text) => `/^${text.replace(/[\\/^$.*+?()[\]{}|]/g, "\\$&")}$/`;
const bracketed = (parts) => (parts.length > 1 ? `(${parts.join(" ")})` : parts[0]);

// `nodes` are in preorder, each with its label and its parent's place; `chosen` are places.
export function draftPhrases(nodes, chosen) {
  const lineage = (n) => (n < 0 ? [] : [n, ...lineage(nodes[n].parent)]);
  const picked = [...chosen].sort((a, b) => a - b);
  const top = lineage(picked[0]).find((n) => picked.every((other) => lineage(other).includes(n)));
  const kept = [...new Set([top, ...picked])];
  const keptAbove = (n) => lineage(n).slice(1).find((above) => kept.includes(above));

  function describe(n) {
    const { label } = nodes[n];
    const isPhrase = nodes[n + 1]?.parent === n && nodes[n + 2]?.parent === n + 1;
    const category = isPhrase && label.match(/^[A-Za-z]+(?=[-=]|$)/);
    return category ? `@${category[0]}` : asLabel(label);
  }

  // Sisters are chained, so that their order counts.
  function chain([n, next, ...rest]) {
    const parts = [describe(n), ...relations(n)];
    if (next !== undefined) {
      const between = nodes.slice(n + 1, next).some((node) => node.parent === nodes[n].parent);
      parts.push(between ? "$++" : "$+", chain([next, ...rest]));
    }
    return bracketed(parts);
  }

  function relations(n) {
    const below = kept.filter((other) => keptAbove(other) === n);
    const children = below.filter((other) => nodes[other].parent === n);
    const deeper = below.filter((other) => nodes[other].parent !== n);
    return [...(children.length ? [`< ${chain(children)}`] : []), ...deeper.map((d) => `<< ${chain([d])}`)];
  }

  return [describe(top), ...relations(top)].join(" ");
}

// Each of `words` has its `form` and `tag`, and says whether either is chosen. Each of `arcs` has a
// `head`, a `dependent`, a `label` and `isChosen`. Further arcs are taken in to join what is chosen.
export function draftArcs(words, arcs) {
  const ends = (arc) => [arc.head, arc.dependent];
  const marked = words.flatMap((word, n) => (word.formIsChosen || word.tagIsChosen ? [n] : []));
  const picked = new Set([...arcs.filter((arc) => arc.isChosen).flatMap(ends), ...marked]);
  const [first] = picked;

  // A tree that spans the words, with chosen arcs wherever they can be had and basic ones elsewhere.
  const ways = [...arcs.filter((arc) => arc.isChosen), ...arcs.filter((arc) => !arc.label.startsWith("E:"))];
  const reached = new Map([[first, null]]);
  for (let arc; (arc = ways.find(({ head, dependent }) => reached.has(head) !== reached.has(dependent))); ) {
    reached.set(reached.has(arc.head) ? arc.dependent : arc.head, arc);
  }
  const beyond = (n) => [...reached].filter(([other, arc]) => other !== n && arc && ends(arc).includes(n));
  const isNeeded = (n) => picked.has(n) || beyond(n).some(([other]) => isNeeded(other));

  function parts(n) {
    const { form, tag, formIsChosen, tagIsChosen } = words[n];
    const own = !formIsChosen ? [asLabel(tag)] : tagIsChosen ? [asLabel(tag), "<", asLabel(form)] : [asLabel(form)];
    return [...own, ...beyond(n).filter(([other]) => isNeeded(other)).map(([other, { label, head }]) => {
      const [, layer, name] = label.match(/^(E:)?(.*)/);
      const relation = `[${layer ?? ""}${/^[\p{L}\d:_]*$/u.test(name) ? name : asRegex(name)}]`;
      return `${head === n ? `-${relation}->` : `<-${relation}-`} ${bracketed(parts(other))}`;
    })];
  }

  return parts(first).join(" ");
}
