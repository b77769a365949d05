// Markdown that uses all that the writers know. The tests read it back, and the check in test/interop/ draws it.

export const REPORT = `# Quarterly report

**To:** The board
**From:** Finance & Planning

Revenue rose by **12%** to $1.2M, while costs stayed between $400K and $450K. This paragraph was wrapped
by an editor, so its lines are joined again. It has *italics*, ~~struck words~~, \`inline code\`, 10<sup>6</sup>,
H<sub>2</sub>O, &copy; 2026, a [link](https://example.com/a?b=1&c=2 "A tip") and a footnote.[^source]

[^source]: From the **ledger**, see <https://example.com/ledger>.

## Figures

| Region | Units | Revenue | Share | Comment |
|---|--:|--:|:-:|---|
| North | 1,200 | $48,000.50 | 40% | A long comment that needs more than one line, because it explains at length why the north did well |
| South | 980 | $39,200.00 | 32.5% | First line<br>Second line |
| **Total** | **2,180** | **$87,200.50** | | |

![Revenue by month](chart.png "Figure 1: Revenue by month")

## Steps

1. Close the books
   - Match the bank's lines
     - Even the small ones
   - Check the stock
2. Send the report
   1. To the board
   2. To the auditors

   A second paragraph of that step.

   \`\`\`sh
   afs link report.docx
   \`\`\`

### A list that starts again

7. Seven
8. Eight

- [x] Done
- [ ] Still open

> A quote, with **bold** words.
>
> - And a list in it
>
> > And a quote in it.

---

\`\`\`python
def total(rows):
\treturn sum(row.amount for row in rows)  # <exact>
\`\`\`

#### Other scripts

本合同自双方签字之日起生效。日本語のテキストも**太字**になります。

لا يجوز إنهاء العقد خلال **السنة** الأولى (Article 12) من التوقيع.

- פריט ראשון
- פריט שני

| الاسم | المبلغ |
|---|---|
| القاهرة | 1,250.00 |

See [the figures](#figures), and $E = mc^2$ for List<String>.
`;

export const WORKBOOK = `## Sales: Q1/Q2

| Region | Code | Day | Units | Revenue | Growth | Open | Comment |
|---|---|---|---|---|---|---|---|
| North | 00123 | 2026-03-04 | 1,200 | $48,000.50 | +12.5% | true | =SUM(A1:A9) |
| 東京 | 10456 | 5 March 2026 | 980 | ($1,200.00) | -3% | false | First line<br>Second line |
| **Total** | | | **2,180** | **$46,800.50** | | | A long comment that needs more than one line, because it explains at length why the north did well |

## Costs

| Item | Amount |
|---|---|
| Rent | 1.234,50 € |
| Power | 2.000 € |
`;

/** The report without its image, some times over. */
export const repeatReport = (times: number): string =>
  Array.from({ length: times }, (_, at) => REPORT.replace(/!\[.*/, '').replaceAll('^source', `^${at}`)).join('\n');

/** A CSV file of six columns: a whole number, two texts, money, a date and a boolean. */
export function makeSales(rows: number): string {
  const writeRow = (_: unknown, at: number) => [
    at + 1,
    `Customer ${at}`,
    at % 2 ? 'North' : 'South',
    (at * 1.25).toFixed(2),
    `2026-03-${10 + (at % 19)}`,
    at % 3 === 0,
  ];
  return `id,customer,region,amount,day,paid\n${Array.from({ length: rows }, writeRow).join('\n')}\n`;
}
