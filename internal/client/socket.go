package client

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"io"

	"github.com/ocsnap/ocsnap/internal/traffic"
)

// From RFC 6455, section 5.2, and for compression RFC 7692, section 7.2.
const (
	finalBit, compressedBit, maskBit = 0x80, 0x40, 0x80

	opContinued, opText, opBinary, opClose, opPing, opPong = 0, 1, 2, 8, 9, 10

	deflateTail   = "\x00\x00\xff\xff"
	deflateWindow = 32 << 10
)

const maxMessage = 16 << 20

type socketFrame struct {
	final, compressed, masked bool
	opcode                    byte
	payload                   []byte
	// oversize is set in place of a payload past maxMessage.
	oversize bool
}

// readSocket judges one side's frames. A WebSocket library would take part in
// the conversation, where this only listens.
func (w *watcher) readSocket(r io.Reader, x *exchange, from traffic.Side) {
	if x.Operation == nil {
		return
	}
	broken := func(rule traffic.Rule, problem string) {
		w.note(fault{Finding: traffic.Finding{Side: from, Rule: rule, Operation: x.Operation.String(), In: traffic.InFrame, Problem: problem}}, x.Record)
	}
	var message *socketFrame
	var window []byte
	for {
		frame, err := readFrame(r)
		if err != nil {
			return
		}
		if frame.masked != (from == traffic.ClientSide) {
			broken(traffic.RuleFraming, "a client must mask every frame, and a server none")
		}
		switch op := frame.opcode; {
		case op == opPing || op == opPong:
			continue
		case op == opClose:
			code, reason := 1005, ""
			if len(frame.payload) >= 2 {
				code, reason = int(binary.BigEndian.Uint16(frame.payload)), string(frame.payload[2:])
			}
			x.Closed(from, code, reason)
			return
		case op == opContinued && message != nil:
			message.payload = append(message.payload, frame.payload...)
		case (op == opText || op == opBinary) && message == nil:
			message = &frame
		default:
			broken(traffic.RuleFraming, "a frame is of an unknown kind, or out of turn")
			return
		}
		if frame.final && message.compressed {
			message.payload = inflate(message.payload, &window)
		}
		if frame.oversize || len(message.payload) > maxMessage {
			broken(traffic.RuleUnchecked, "a message is longer than 16 MiB, and the rest of the socket is unchecked")
			return
		}
		if frame.final {
			w.noteAll(x.Message(from, traffic.Message{Binary: message.opcode == opBinary, Data: message.payload}), x.Record)
			w.countMessage(x.Operation, from)
			message = nil
		}
	}
}

func readFrame(r io.Reader) (f socketFrame, err error) {
	next := func(n uint64) []byte {
		data := make([]byte, n)
		if err == nil {
			_, err = io.ReadFull(r, data)
		}
		return data
	}
	head := next(2)
	f = socketFrame{final: head[0]&finalBit != 0, compressed: head[0]&compressedBit != 0, opcode: head[0] & 0x0f, masked: head[1]&maskBit != 0}
	length := uint64(head[1] &^ maskBit)
	switch length {
	case 126:
		length = uint64(binary.BigEndian.Uint16(next(2)))
	case 127:
		length = binary.BigEndian.Uint64(next(8))
	}
	if f.oversize = length > maxMessage; f.oversize {
		return f, err
	}
	mask := make([]byte, 4)
	if f.masked {
		mask = next(4)
	}
	f.payload = next(length)
	for i := range f.payload {
		f.payload[i] ^= mask[i%4]
	}
	return f, err
}

// inflate returns a compressed message, which may refer to the window of earlier ones.
func inflate(payload []byte, window *[]byte) []byte {
	var out bytes.Buffer
	// The stream has no last block, so the read always ends in an error.
	_, _ = out.ReadFrom(io.LimitReader(flate.NewReaderDict(bytes.NewReader(append(payload, deflateTail...)), *window), maxMessage+1))
	*window = append(*window, out.Bytes()[max(0, out.Len()-deflateWindow):]...)
	*window = (*window)[max(0, len(*window)-deflateWindow):]
	return out.Bytes()
}
