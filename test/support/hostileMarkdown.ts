/** Markdown as a planted file might hold it. */
import fc from 'fast-check';

const pieces = [
  ...['[', ']', '(', ')', '![', '](', ']: ', '<', '>', '`', '``', '```', '~~~', '\\', '|', '*', '_', '"', '&', '#'],
  ...[
    '\n',
    '\n\n',
    ' ',
    '    ',
    '- ',
    '1. ',
    '> ',
    '|:-|-:|',
    '---',
    'a',
    'js',
    'www',
    '.',
    '@',
    ':',
    '//',
    '&lt;',
    '&#58;',
  ],
  ...[
    'command:workbench.action.quit',
    'https://example.com/a.png',
    'javascript:alert(1)',
    'me@example.com',
    'www.example.com',
  ],
  ...[
    '[a](command:b)',
    '![a](https://example.com)',
    '<https://example.com>',
    '<img src=x onerror=a>',
    '<script>a</script>',
  ],
];

export const hostileMarkdown = fc
  .array(fc.constantFrom(...pieces), { maxLength: 25, size: 'max' })
  .map((parts) => parts.join(''));
