/** How the sentence begins that stands for a diff once an answer is full. Asked for alone, the file may still have one. */
export const NO_ROOM_FOR_DIFF = 'No diff: the answer is full.';
