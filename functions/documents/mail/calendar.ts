// An invitation in iCalendar's format, whose long lines are folded in the middle of a word.
import { labelled, type Markdown } from '../markdown.js';
import { formatAddress } from './message.js';

const LABELS = new Map(
  Object.entries({
    ...{ METHOD: 'Calendar', SUMMARY: 'Event', STATUS: 'Status', LOCATION: 'Location', URL: 'Link' },
    ...{ DTSTART: 'Start', DTEND: 'End', DURATION: 'Duration', DUE: 'Due' },
    ...{ RRULE: 'Repeats', RDATE: 'Also on', EXDATE: 'Except on', 'RECURRENCE-ID': 'In place of' },
    ...{ ORGANIZER: 'Organizer', ATTENDEE: 'Attendee', DESCRIPTION: 'Description', COMMENT: 'Comment' },
  }),
);
const TIMES = /^(DT|DUE|RRULE|RDATE|EXDATE|RECURRENCE)/;
/** A name, its parameters, whose quoted values may hold a colon, and the value. */
const PROPERTY = /^([\w-]+)((?:"[^"]*"|[^":])*):(.*)$/;

export function writeCalendar(calendar: string, out: Markdown): void {
  // A time zone's rules and a reminder have dates and descriptions too, which are not the event's.
  let isAside = false;
  for (const line of calendar.replace(/\r?\n[ \t]/g, '').split(/\r?\n/)) {
    if (/^(BEGIN|END):(VTIMEZONE|VALARM)/i.test(line)) isAside = /^B/i.test(line);
    const [, written = '', parameters = '', value = ''] = PROPERTY.exec(line) ?? [];
    const name = written.toUpperCase();
    const label = LABELS.get(name);
    if (!label || isAside) continue;
    const find = (key: string) => new RegExp(`;${key}=("[^"]*"|[^;]*)`, 'i').exec(parameters)?.[1]?.replaceAll('"', '');
    const text = TIMES.test(name)
      ? formatTimes(value)
      : value.replace(/\\(.)/g, (_, sign) => (/n/i.test(sign) ? '\n' : sign));
    const qualifier = find('TZID') ?? find('PARTSTAT')?.toLowerCase();
    const shown = /^mailto:/i.test(text) ? formatAddress(find('CN'), text.slice('mailto:'.length)) : text;
    out.add(labelled(label, qualifier ? `${shown} (${qualifier})` : shown));
  }
}

const formatTimes = (value: string): string =>
  value.replace(/(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)\d\d(Z)?)?/g, (_, year, month, day, hour, minute, utc) =>
    [`${year}-${month}-${day}`, hour && `${hour}:${minute}`, utc && 'UTC'].filter(Boolean).join(' '),
  );
