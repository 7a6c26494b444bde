// A pattern from the nodes that were clicked in a drawing.

// `nodes` are in preorder, each with its label and its parent's place; `chosen` is a Set of places.
export function draftPattern(nodes, chosen) {
  const lineage = (n) => (n < 0 ? [] : [n, ...lineage(nodes[n].parent)]);
  const picked = [...chosen].sort((a, b) => a - b);
  const top = lineage(picked[0]).find((n) => picked.every((other) => lineage(other).includes(n)));
  const kept = [...new Set([top, ...picked])];
  const keptAbove = (n) => lineage(n).slice(1).find((above) => kept.includes(above));

  function describe(n) {
    const { label } = nodes[n];
    const isPhrase = nodes[n + 1]?.parent === n && nodes[n + 2]?.parent === n + 1;
    const category = isPhrase && label.match(/^[A-Za-z]+(?=[-=]|$)/);
    if (category) return `@${category[0]}`;
    if (/^[\p{L}-][\p{L}\d'-]*$/u.test(label)) return label;
    if (/^\S+$/.test(label)) return `"${label.replace(/["\\]/g, "\\$&")}"`;
    return `/^${label.replace(/[\\/^$.*+?()[\]{}|]/g, "\\$&")}$/`;
  }

  // Sisters are chained, so that their order counts.
  function chain([n, next, ...rest]) {
    const parts = [describe(n), ...relations(n)];
    if (next !== undefined) {
      const between = nodes.slice(n + 1, next).some((node) => node.parent === nodes[n].parent);
      parts.push(between ? "$++" : "$+", chain([next, ...rest]));
    }
    return parts.length > 1 ? `(${parts.join(" ")})` : parts[0];
  }

  function relations(n) {
    const below = kept.filter((other) => keptAbove(other) === n);
    const children = below.filter((other) => nodes[other].parent === n);
    const deeper = below.filter((other) => nodes[other].parent !== n);
    return [...(children.length ? [`< ${chain(children)}`] : []), ...deeper.map((d) => `<< ${chain([d])}`)];
  }

  return [describe(top), ...relations(top)].join(" ");
}
