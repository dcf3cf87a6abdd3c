import { expect, test } from 'vitest'
import { readBookCsv } from '../../../lib/storage/settings/book-csv.ts'

const chains = [
  { id: 1, name: 'Ethereum' },
  { id: 8453, name: 'Base' },
]
const zoe = '0x70997970C51812dc3A010C7d01b50e0d17dc79C8'
const sam = '0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC'
const entries = [
  { chain_id: 1, address: zoe, name: 'Müller, Zoë' },
  { chain_id: 8453, address: sam, name: 'Sam' },
]
const read = (text) => readBookCsv(text, chains, 8453)
const clean = `Name,Address,Chain\n"Müller, Zoë",${zoe},1\nSam,${sam},8453\n`
const separated = (by) => `Name|Address|Chain\nMüller, Zoë|${zoe}|1\nSam|${sam}|8453`.replaceAll('|', by)

test.each([
  ['clean', clean],
  ['semicolons', separated(';')],
  ['tabs', separated('\t')],
  ['bars', separated('|')],
  ['a BOM, quoted headings and CRLF', `\ufeff${clean.replace('Name', '"Name"').replaceAll('\n', '\r\n')}`],
  ['old Mac line ends', clean.replaceAll('\n', '\r')],
  ['a title and a separator line', `sep=;\nPayees, by name, 2026;;\n;;\n${separated(';')}`],
  ['empty rows and cells', `\n\n${clean.replaceAll('\n', ',,\n,,\n\n')}`],
  [
    'other headings, order and case',
    `NETWORK,notes,Wallet Address,label\nethereum mainnet,x,${zoe.toUpperCase()},"Müller,\nZoë"\nBASE,,${sam.toLowerCase()},Sam`,
  ],
  ['spaces after commas', `Name , Address, Chain\n"Müller, Zoë", "${zoe}" , 1\n Sam\u00a0, ${sam}, 8453`],
  ['formatted numbers and forced text', `Name;Address;Chain ID\nMüller, Zoë;'${zoe};1,00\nSam;="${sam}";8.453`],
  ['a chain by name and by id', `name,address,chain,chain_id\n"Müller, Zoë",${zoe},Ethereum,1\nSam,${sam},Base,0x2105`],
  ['scientific chain ids', clean.replace(',1\n', ',1E+00\n').replace(',8453', ',8.453E+03')],
  ['two files joined', clean + clean],
  ['no header', `Payees\n1,${zoe},"Müller, Zoë"\nBase,${sam},Sam`],
])('%s', (_, text) => {
  expect(read(text)).toMatchObject({ entries, problems: [] })
})

test('a file without chains takes the chosen one, and says what it passed over', () => {
  expect(read(`${sam};Sam`).entries).toEqual([entries[1]])
  expect(read(`Payees\nName,Address,Netzwerk\nSam,${sam},1`)).toEqual({
    entries: [entries[1]],
    problems: [],
    notes: ['Skipped above the table: "Payees".', 'Columns that are not imported: "Netzwerk".'],
  })
})

test.each([
  ['Al,6.42829E+47,1', 'turned the address into the number "6.42829E+47"'],
  [`Al,${'1234567890'.padEnd(40, '0')},1`, 'turned the address into the number'],
  [`Al,${sam.replace('Cd', 'cd')},1`, 'wrong checksum'],
  [`Samuel,${sam.toLowerCase()},Base`, '"Samuel" here and "Sam" in row 3'],
  [`Al,${sam},Gnosis`, '"Gnosis" is not the name or ID of one of your chains'],
  [`Al,${sam},`, 'The chain is missing.'],
  ['Al,,1', 'The address is missing.'],
  [`,${sam},1`, 'Name: must not be empty'],
  [`Al,${sam},1,Base`, 'more cells than columns'],
])('the row %s is named, and nothing is imported', (row, cause) => {
  const { entries, problems } = read(`${clean}\n${row}`)
  expect(entries).toEqual([])
  expect(problems).toEqual([expect.stringMatching(/^Row 5: /)])
  expect(problems[0]).toContain(cause)
})

test.each([
  [' \n', 'is empty'],
  ['Name,Address\n', 'no addresses'],
  [`${zoe}\n${sam}`, 'no names'],
  [`Sam,${sam},rent`, 'not clear which column'],
  [`${sam},Base`, 'not clear which column'],
  [`Sam,${sam},${zoe}`, 'not clear which column'],
  [`Al,0x12\nSam,${sam}`, 'Row 1 has no address'],
  [`Name,Address,Address\nSam,${sam},${zoe}`, 'two columns could hold the address'],
  [`Name,Address\n"Sam,${sam}\nZoë,${zoe}`, 'Row 2: a quotation mark'],
  [Buffer.from(clean, 'latin1').toString(), 'save it as “CSV UTF-8”'],
  [Buffer.from(clean, 'utf16le').toString(), 'save it as “CSV UTF-8”'],
  [`Sam,${sam}\n`.repeat(10_001), 'at most 10,000'],
  ['x'.repeat(2_000_001), 'at most 2 MB'],
])('a file that cannot be read says why, %#', (text, cause) => {
  expect(() => read(text)).toThrow(cause)
})

test('a file at the limit is read', () => {
  const rows = Array.from({ length: 10_000 }, (_, index) => `Payee ${index},0x${index.toString(16).padStart(40, '0')}`)
  expect(read(rows.join('\n')).entries).toHaveLength(10_000)
})
