package reproduce

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/scenario"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

//go:embed model.js
var modelPlugin string

// modelPort stands for the port that a script picks.
const modelPort = "MODEL_PORT"

// The reply of a chat completion, as one delta.
type (
	delta struct {
		Content string     `json:"content,omitempty"`
		Calls   []toolCall `json:"tool_calls,omitempty"`
	}
	toolCall struct {
		Index    int      `json:"index"`
		ID       string   `json:"id"`
		Type     string   `json:"type"`
		Function function `json:"function"`
	}
	function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	}
)

// standInModel has the script bring its own model: a plugin that repeats the
// mock's replies. 2.x reads it from the folder above the Location.
func (s *script) standInModel() {
	if s.run.Server.Runtime != "2.x" || len(s.Asked) == 0 && s.has(scenario.UsedModel) || s.folders != 1 {
		s.giveUp(needsModel)
	}
	replies := []delta{}
	for i, asked := range s.Asked {
		r := asked.Reply
		simple := r.Hold == nil && r.Usage == nil && r.Reasoning+r.Rest+r.Finish == "" && !r.Cut && r.Status == 0
		if !simple || asked.Kind != mockmodel.Chat && asked.Kind != mockmodel.Compaction {
			s.giveUp(needsModel)
		}
		d := delta{Content: r.Text}
		for j, call := range r.Calls {
			d.Calls = append(d.Calls, toolCall{j, fmt.Sprintf("call_%d_%d", i, j), "function", function{call.Name, call.Arguments}})
		}
		replies = append(replies, d)
	}
	encoded, _ := json.Marshal(replies) // strings and numbers always encode
	s.values = append(s.values, &value{text: modelPort, word: `"$port"`})
	s.say("port=$((20000 + $$ %% 10000))")
	s.write(s.Root+"/.opencode/plugins/model.js", strings.Replace(modelPlugin, "REPLIES", string(encoded), 1))
	s.write(s.Root+"/opencode.json", string(mockmodel.Config("http://127.0.0.1:"+modelPort))+"\n")
}
