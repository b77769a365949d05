/** Starts the sentence that stands for a diff in a full answer. Asked for alone, the file may still have one. */
export const NO_ROOM_FOR_DIFF = 'No diff: the answer is full.';
