// Package charset reads text as editors and shells save it.
package charset

import (
	"bytes"
	"errors"

	"golang.org/x/text/encoding/unicode"
)

// ToUTF8 drops a byte order mark and converts UTF-16. Without a mark, UTF-16
// is known by the zero byte of its first character, which is ASCII in JSON and
// YAML alike.
func ToUTF8(data []byte) ([]byte, error) {
	var order unicode.Endianness
	switch {
	case len(data) < 2:
		return data, nil
	case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
		order = unicode.LittleEndian
	case data[0] == 0xfe && data[1] == 0xff, data[0] == 0 && data[1] != 0:
		order = unicode.BigEndian
	default:
		return bytes.TrimPrefix(data, []byte("\ufeff")), nil
	}
	if len(data)%2 != 0 {
		return nil, errors.New("the UTF-16 text ends in the middle of a character; it looks cut off")
	}
	return unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data)
}
