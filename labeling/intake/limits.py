"""What an import refuses. Each is well above real use; docs/import.md lists them."""

MEGABYTE = 1024 * 1024

MAX_FILE_BYTES = 250 * MEGABYTE
MAX_UNPACKED_BYTES = 1000 * MEGABYTE  # Of a zip file or a workbook.
MAX_FILES = 5000
MAX_ROWS = 200_000
MAX_COLUMNS = 300
MAX_CELLS = 10_000_000
MAX_PAGES = 2000
MAX_TEXT_LENGTH = 32_000  # An Excel cell holds 32,767 characters, and every text must survive an export.
MAX_ANNOTATORS = 200

# For the process that opens a workbook or a PDF.
MAX_READER_BYTES = 1500 * MEGABYTE
MAX_READER_SECONDS = 120
