// Each has a title, a pattern, and an expression to count by.

export const EXAMPLES = [
  ["A modal and its verb", "MD=modal $+ (@VP <# /^VB/=verb)", "modal.lemma"],
  ["Ellipsis that the treebank marks", '/^(MD|VB|TO)/ $++ (@VP < (-NONE- < "*?*"))', "lemma"],
  ["A particle after the object", "@VP <# __=verb < (@NP=object $+ PRT=particle)", "object.width"],
  ["Verbs with a clause for an object", "@VP <# /^VB/=verb < @SBAR=clause", "verb.lemma"],
  ["A wh-phrase with no clause", "@SBAR <: /^WH/=wh", "wh.text"],
  ["The passive", "@VP <<# %lemma(be)=be < (@VP <# VBN=verb)", "verb.lemma"],
  ["A sequence: determiner, adjectives, noun", "DT .{ JJ+ [/^NN/]=noun }", "noun.lemma"],
  ["Like joined to like", "/^([A-Z]+)/#1%kind=left $+ (CC $+ /^([A-Z]+)/#1%kind=right)", "category"],
  ["Every sentence, to look at its tree", "_ROOT_", "width"],
];
