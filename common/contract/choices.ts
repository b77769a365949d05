/* The command's help lists these, so they stand apart from the schemas, which take long to load. */

export const TOOL_SET_NAMES = ['files', 'classic', 'workspace', 'memory', 'search', 'tables', 'share'] as const;

const anyName = `(${TOOL_SET_NAMES.join('|')})`;

/** One set's name, or several with commas between them. */
export const TOOL_SET_LIST = {
  pattern: new RegExp(`^${anyName}(, ?${anyName})*$`),
  rule: `must be one of ${TOOL_SET_NAMES.join(', ')}, or several with commas, such as memory,search`,
};

export const APPROVAL_MODES = ['none', 'destructive', 'writes'] as const;

export const REASONING_EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;
