import type { Span, Turn } from './geometry.js';

/** A word's place is given as if the page were turned so that the word is level. */
export interface Word extends Span {
  text: string;
  /** That of the text around it, for a word that is raised or lowered. */
  baseline: number;
  fontSize: number;
  isBold: boolean;
  /** It is drawn as a text of its own, with no space drawn before it. */
  startsText: boolean;
}

/** Words that are drawn one after another along a line. Another part of the same line may be drawn at another time. */
export interface PrintedLine {
  /** In the order in which they are read. There is at least one. */
  words: Word[];
  turn: Turn;
  /** Its font does not say which characters it draws, so its text is a guess. */
  isGuessed: boolean;
}
