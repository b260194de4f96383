/**
 * The revision of the rules by which the facts are judged. Raise it in each release that can give a fact another status
 * for the same two commits. A run or a receipt that records none has revision 0.
 */
export const RULES_REVISION = 1;
