// Reads the text inside one Word paragraph.
import { labelled } from '../markdown.js';
import { decodeSymbols } from '../symbol-fonts.js';
import { listCommentReferences } from './docx-comment-ranges.js';
import type { Attachments, Context } from './docx-context.js';
import { attachDrawing } from './docx-drawings.js';
import {
  findLinkAddress,
  hasUnderlinedWords,
  isBlankLine,
  markPrompt,
  NO_ANSWER,
  readFieldCode,
  readFormField,
  readSymbol,
} from './docx-fields.js';
import type { Format } from './docx-formats.js';
import { readOwnMark } from './docx-notes.js';
import { applyChange, isChanged, isShown, type Piece, type Status } from './docx-pieces.js';
import { writeEquation } from './equations.js';
import { ancestor, attribute, child, descendants, prefixedAttribute, type XmlElement } from './xml.js';

/** Properties, and the reading that is printed above Japanese characters. */
const NOT_TEXT = new Set(['pPr', 'rPr', 'sdtPr', 'sdtEndPr', 'rt']);
const DRAWINGS = new Set(['drawing', 'pict', 'object']);
const CHARACTERS = new Map(
  Object.entries({ tab: '\t', ptab: '\t', object: ' ', br: '\n', cr: '\n', noBreakHyphen: '-' }),
);
const BLANK = '___';

export function readPieces(paragraph: XmlElement, outer: Status, context: Context, attached: Attachments): Piece[] {
  const readFormat = context.formats.createReader(paragraph);
  const pieces: Piece[] = [];
  /** The fields whose code is being read. What a field inside a code gives is part of that code, and does not show. */
  const codes: string[] = [];
  /** For each field that is open, whether its result has begun. */
  const fields: boolean[] = [];
  /** Some programs store a drop-down's choice again as the field's result, which Word does not show. */
  let choiceEnd: number | undefined;
  /** Where the answer in a text field begins, while that field is open. */
  let answerStart: number | undefined;
  let isWrittenOn: boolean | undefined;
  let commentMarks: Map<XmlElement, number> | undefined;

  function add(text: string, status: Status, format?: Format): void {
    if (codes.length > 0) codes[codes.length - 1] += text;
    else if (text) pieces.push({ text, isStruck: format?.isStruck, shift: format?.shift, ...status });
  }

  function addLink(address: string | undefined, status: Status): void {
    if (address && isShown(status)) attached.lines.push({ text: labelled('Link', address), status: {} });
  }

  function readFieldMark(mark: XmlElement, status: Status): void {
    const type = attribute(mark, 'fldCharType') ?? 'begin';
    if (type === 'begin') {
      const choice = readFormField(child(mark, 'ffData'));
      add(choice, status);
      if (choice) choiceEnd = pieces.length;
      if (child(mark, 'ffData', 'textInput')) answerStart = pieces.length;
      fields.push(false);
      codes.push('');
      return;
    }
    if (fields.pop() === false) {
      const code = codes.pop() ?? '';
      addLink(findLinkAddress(code), status);
      if (type === 'end') add(readFieldCode(code), status);
    }
    if (type === 'separate') fields.push(true);
    else if (choiceEnd !== undefined) {
      pieces.splice(choiceEnd);
      choiceEnd = undefined;
    } else if (answerStart !== undefined && fields.length === 0) {
      if (pieces.slice(answerStart).every(({ text }) => !text.trim())) {
        pieces.splice(answerStart);
        add(NO_ANSWER, status);
      }
      answerStart = undefined;
    }
  }

  function readRun(run: XmlElement, around: Status): void {
    const properties = child(run, 'rPr');
    const format = readFormat(properties);
    const isWhite = format.isWhite && child(run, 't')?.text.trim();
    if (isWhite) context.findings.hasWhiteText = true;
    const status = format.isHidden || (isWhite && context.hidesWhiteText) ? { ...around, isHidden: true } : around;
    if (fields.length === 0 && isBlankLine(run)) {
      isWrittenOn ??= hasUnderlinedWords(paragraph);
      if (!isWrittenOn) {
        if (pieces.at(-1)?.text !== BLANK) add(BLANK, status);
        return;
      }
    }
    const start = pieces.length;
    for (const it of run.children) {
      read(it, status, format);
      // The rest of the run is the note's own mark, which its label has.
      if (it.name.endsWith('noteReference') && readOwnMark(it)) break;
    }
    const change = child(properties, 'rPrChange');
    if (!change || isChanged(around)) return;
    // A tracked change of format that strikes, raises or hides words reads as their replacement.
    const { isStruck, shift, isHidden } = readFormat(child(change, 'rPr'));
    if (!isStruck === !format.isStruck && shift === format.shift && isHidden === format.isHidden) return;
    const author = attribute(change, 'author') ?? '';
    for (const piece of pieces.splice(start)) {
      pieces.push({ ...piece, isStruck, shift, isHidden: isHidden || around.isHidden, deletedBy: author });
      pieces.push({ ...piece, insertedBy: author });
    }
  }

  function readEquation(equation: XmlElement, status: Status): void {
    const author = attribute(descendants(equation, 'ins', 'del')[0], 'author');
    if (author !== undefined) add(writeEquation(equation, ['ins']), { ...status, deletedBy: author });
    add(writeEquation(equation, ['del']), author === undefined ? status : { ...status, insertedBy: author });
  }

  function readAll(parent: XmlElement, status: Status, format?: Format): void {
    for (const it of parent.children) read(it, status, format);
  }

  function readControl(control: XmlElement, status: Status): void {
    const start = pieces.length;
    readAll(control, status);
    for (const piece of markPrompt(pieces.splice(start), control)) pieces.push(piece);
  }

  function read(it: XmlElement, status: Status, format?: Format): void {
    const { name } = it;
    if (NOT_TEXT.has(name)) return;
    if (name === 'r') readRun(it, status);
    else if (name === 't' || name === 'delText') add(decodeSymbols(it.text, format?.font), status, format);
    else if (name === 'instrText' || name === 'delInstrText') add(codes.length > 0 ? it.text : '', status);
    else if (name === 'sym' || name === 'symEx') add(readSymbol(it), status, format);
    else if (name === 'fldChar') readFieldMark(it, status);
    else if (name.endsWith('noteReference')) add(context.notes.find(it, status, readOwnMark(it)).label, status);
    else if (name === 'oMath' || name === 'oMathPara') readEquation(it, status);
    else if (name.startsWith('comment')) commentMarks = (commentMarks ?? new Map()).set(it, pieces.length);
    else if (name === 'sdt') readControl(it, status);
    else {
      if (name === 'hyperlink') addLink(context.related.link(prefixedAttribute(it, 'id')), status);
      if (name === 'fldSimple') addLink(findLinkAddress(attribute(it, 'instr') ?? ''), status);
      add(CHARACTERS.get(name) ?? '', status, format);
      if (DRAWINGS.has(name)) attachDrawing(it, status, context, attached);
      else readAll(it, applyChange(status, it), format);
    }
  }

  readAll(paragraph, outer);
  if (commentMarks) for (const it of listCommentReferences(commentMarks, pieces)) attached.comments.push(it);
  return markPrompt(pieces, ancestor(paragraph, 'sdt'));
}
