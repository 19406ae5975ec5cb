# call
call() { # METHOD PATH [curl's options]
  method=$1 target=$2; shift 2; : >"$work/.body"
  answer=$(curl -sSg --path-as-is -m 30 -X "$method" -D "$work/.head" -o "$work/.body" -w 'status %{http_code} %{content_type}' "$@" "$OPENCODE_URL$target") || :
  printf '%s %s: %s\n' "$method" "$target" "$answer" | text
}
# need
need() { case $answer in "status $1 "*) ;; *) echo "set-up failed: it takes status $1"; text <"$work/.body"; exit 2;; esac; }
# body
body() { if [ -s "$work/.body" ]; then text <"$work/.body"; echo; else echo '(empty body)'; fi; }
# header
header() { grep -i "^$1:" "$work/.head" | cut -d ' ' -f 2- | tr -d '\r'; }
# patiently
patiently() { n=0; until "$@" || [ $((n += 1)) -gt 100 ]; do sleep 0.2; done; }
# listen
listen() { # NAME PATH [curl's options]: keeps what a stream or socket sends
  name=$1 target=$2; shift 2; : >"$work/$name"
  curl -sgN -m 120 -D "$work/$name.head" "$@" "$OPENCODE_URL$target" >"$work/$name" &
  readers="$readers $!"
  patiently test -s "$work/$name.head"
}
# event
event() { # NAME TYPE TEXT N: the Nth event of a type that holds the text
  grep -F "\"type\":\"$2\"" "$work/$1" | grep -F -e "$3" | sed -n "$4s/^data: //p" >"$work/.body"; [ -s "$work/.body" ]
}
# heard
heard() { n=0; while [ $(($(wc -c <"$work/$1"))) -lt "$2" ] && [ $((n += 1)) -lt 25 ]; do sleep 0.2; done; }
# frames
frames() { # a WebSocket's frames, one a line
  od -An -v -tu1 "$work/$1" | jq -rs 'def frames: select(length > 1)
    | (if .[1] < 126 then [2, .[1]] elif .[1] == 126 then [4, .[2] * 256 + .[3]] else [10, .[7] * 65536 + .[8] * 256 + .[9]] end) as [$at, $n]
    | (if .[0] == 136 then "close \((.[2] // 0) * 256 + (.[3] // 0))" else .[$at:$at + $n] | implode | tojson end), (.[$at + $n:] | frames); frames'
}
