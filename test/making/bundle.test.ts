import { expect, it, onTestFinished } from 'vitest';
import { makeImage } from '../documents/make-image.js';
import { spawnLambda } from '../support/lambda.js';
import { REPORT } from './samples.js';
import { create } from './support.js';

it('the Lambda bundle makes each format', async () => {
  const lambda = await spawnLambda();
  onTestFinished(() => lambda.stop());
  const api = await lambda.admin.tenant('t');
  await api.write('chart.png', makeImage('png', 8, 4));
  for (const fileName of ['a.docx', 'a.xlsx', 'a.csv']) {
    const markdown = fileName === 'a.csv' ? REPORT.split('## Steps')[0] : REPORT;
    expect((await create(api, { fileName, markdown })).text).toContain('Saved');
    expect((await api.get(`/v1/text/${fileName}`)).text).toContain('$48,000.50');
  }
});
