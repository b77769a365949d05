import type { Markdown } from '../../markdown.js';
import { loadParser } from '../anydoc.js';
import { BlockWriter } from '../block-writer.js';
import { addText, Cues } from '../cues.js';
import { CHARACTER_WORDS, FORMAT_WORDS } from './characters.js';
import { type Group, GroupReader } from './groups.js';
import { Story } from './story.js';
import { type Token, Tokens } from './tokens.js';

const MOST_DEPTH = 1000;

/** Says whether the document has pictures. */
export async function writeRtf(file: Buffer, out: Markdown): Promise<boolean> {
  const cues = new Cues();
  const { copy, hasPictures } = new RtfReader(file.toString('latin1'), cues).read();
  new BlockWriter(cues, out).write((await loadParser())(copy, 'rtf').blocks);
  return hasPictures;
}

class RtfReader {
  private readonly tokens: Tokens;
  private readonly groups: GroupReader;
  private readonly outer: Group[] = [];
  private group: Group;
  /** Text that is not decoded yet, since a character may take several bytes. */
  private bytes = '';
  private fallbackLeft = 0;

  constructor(source: string, cues: Cues) {
    this.tokens = new Tokens(source);
    this.tokens.at = source.indexOf('{\\rtf') + 1;
    if (this.tokens.at === 0) throw new Error('No RTF file.');
    this.groups = new GroupReader(this.tokens, cues);
    this.group = { story: new Story(cues), format: {}, fallbackLength: 1 };
  }

  read(): { copy: Buffer; hasPictures: boolean } {
    const { tokens, groups } = this;
    const { story } = this.group;
    // Some programs write a brace too many, so only the last one ends the document.
    const end = tokens.source.lastIndexOf('}') + 1;
    let previous: Token | undefined;
    for (let isOptional = false, isOver = false; !isOver; ) {
      const token = tokens.next();
      if (typeof token === 'object' && 'bytes' in token) {
        this.bytes += token.bytes.slice(this.fallbackLeft);
        this.fallbackLeft = Math.max(0, this.fallbackLeft - token.bytes.length);
        continue;
      }
      if (this.bytes) this.addText(groups.head.decode(this.bytes, this.group.format));
      [this.bytes, this.fallbackLeft] = ['', 0];
      if (token === '{') this.startGroup();
      else if (token === '}') isOver = !this.endGroup() && tokens.at === end;
      else this.readWord(token.word, token.value, isOptional);
      // Only at a group's start does `\*` say that a reader may skip the group.
      isOptional = previous === '{' && typeof token === 'object' && token.word === '*';
      previous = token;
    }
    const copy = `{\\rtf1 ${story.finish()}${groups.writeAppendices()}}`;
    return { copy: Buffer.from(copy, 'latin1'), hasPictures: groups.hasPictures };
  }

  private startGroup(): void {
    if (this.outer.push(this.group) > MOST_DEPTH) throw new Error('The groups are nested too deeply.');
    this.group.story.copy('{');
    this.group = { ...this.group, onEnd: undefined };
  }

  /** Says whether a group was open. */
  private endGroup(): boolean {
    const outer = this.outer.pop();
    if (!outer) return false;
    this.group.onEnd?.();
    this.group = outer;
    outer.story.copy('}');
    return true;
  }

  private readWord(word: string, value: number | undefined, isOptional: boolean): void {
    const { group, groups } = this;
    const [change, character] = [FORMAT_WORDS.get(word), CHARACTER_WORDS.get(word)];
    const isInStory = !group.take && !group.aside && !group.isMarker;
    groups.readShading(word, value, group);
    if (word === 'u') {
      this.addText(groups.head.decodeUnit(value ?? 0, group.format));
      this.fallbackLeft = group.fallbackLength;
    } else if (change) group.format = { ...group.format, ...change(value) };
    else if (character) this.addText(character);
    else if (word === 'plain') group.format = {};
    else if (word === 'uc') group.fallbackLength = Math.max(0, value ?? 1);
    else if (word === 'ffres') groups.form.chosen = value ?? 0;
    else if (word === 'ffdefres') groups.form.usual = value ?? 0;
    else if (!isInStory && (word === 'par' || word === 'cell')) this.addText('\t');
    else if (isInStory && group.story.readWord(word, value, () => groups.getLook(group))) return;
    else if (groups.start(word, group)) return;
    else if (isOptional) this.tokens.skipGroup();
    else groups.head.readWord(word, value, group.format.font);
  }

  private addText(text: string): void {
    const { take, format, story, isMarker } = this.group;
    if (take) take(text, format);
    else addText(story.pieces, text, { ...this.groups.getLook(this.group), role: isMarker ? 'marker' : undefined });
  }
}
