const TOTAL = [
  '(?:grand|sub|running|overall)?[- ]?totals?|sum|overall',
  '(?:gesamt|zwischen|end)?summe|gesamt(?:ergebnis|betrag)?|insgesamt|zusammen',
  '(?:sous[- ]|sub)?totaux|sous[- ]total|total (?:général|general|geral|generale|complessivo)|ensemble|(?:sub)?totale|totales|(?:eind|sub)?totaal',
  'suma|soma|summa|totalt|i alt|yhteensä|razem|ogółem|celkem|összesen|toplam|итого|всего|σύνολο|jumlah',
].join('|');
/** These scripts put no spaces between words. */
const UNSPACED = '合计|合計|总计|總計|総計|小计|小計|합계|소계|총계';

const WHOLE = new RegExp(`^[-*=#( ]*(?:${TOTAL}|${UNSPACED}|all|計|计)[-*=:：.) ]*$`, 'iu');
const FIRST = new RegExp(`^[-*=#( ]*(?:(?:${TOTAL}|all)(?![\\p{L}\\d])|${UNSPACED})`, 'iu');
const LAST = new RegExp(`(?:(?<![\\p{L}\\d])(?:${TOTAL}|ergebnis)|${UNSPACED}|汇总|集計)[:.*) ]*$`, 'iu');
const STATISTIC =
  /^(?:average|avg|mean|median|count|min(?:imum)?|max(?:imum)?|std\.? ?dev|durchschnitt|mittelwert|moyenne|promedio|平均|(?:balance )?(?:carried|brought) forward|übertrag)[:.]?$/iu;
/** Nearly every cell fails this quicker test. */
const ANY =
  /tot|sum|som|all|sam|erg|ense|i alt|yht|razem|ogó|celk|össz|topl|juml|av[eg]|me[ad]|count|m[ia][nxt]|std|durch|moy|forw|über|[ивσ计計계汇平]/i;
const LONGEST = 80;

/** `whole` is a cell such as "Total", `first` is "Total North" or "Total Wine", and `last` is "North total". */
export type TotalWord = 'whole' | 'first' | 'last' | 'statistic';

export function findTotalWord(text: string): TotalWord | undefined {
  if (text.length > LONGEST || !ANY.test(text)) return undefined;
  if (WHOLE.test(text)) return 'whole';
  return FIRST.test(text) ? 'first' : LAST.test(text) ? 'last' : STATISTIC.test(text) ? 'statistic' : undefined;
}
