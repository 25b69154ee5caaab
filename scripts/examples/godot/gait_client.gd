# A gait player over the WebSocket's JSON mode. It needs no native library, and does not predict.
extends Node

signal snapshot(own, others)
signal message(name, value)
signal closed(reason, detail)

const SEND_EVERY = 0.05 # seconds; the server stops a pawn whose input is a fifth of a second old

var move = Vector2() # forward and right
var yaw = 0.0

var _socket = WebSocketClient.new()
var _login = {}
var _jump = false
var _is_in = false
var _has_left = false
var _since_input = 0.0


# `login` is {"name": ...} or {"ticket": ...}.
func join(address, login):
	_login = login
	_socket.connect("connection_established", self, "_on_open")
	_socket.connect("data_received", self, "_on_data")
	_socket.connect("connection_error", self, "_end", ["unreachable", "the server does not answer"])
	_socket.connect("connection_closed", self, "_on_closed")
	if _socket.connect_to_url("ws://" + address) != OK:
		_end("unreachable", "that is no address")


func jump():
	_jump = true


func send(name, value):
	_put({"type": "message", "name": name, "value": value})


# `closed` follows with "quit". It is deferred, since a handler runs inside the socket's poll.
func leave():
	_is_in = false
	_has_left = true
	_socket.call_deferred("disconnect_from_host", 1000)


func _process(delta):
	_socket.poll()
	_since_input += delta
	if _is_in and (_jump or _since_input >= SEND_EVERY):
		_put({"type": "input", "move": [move.x, move.y], "yaw": yaw, "jump": _jump})
		_jump = false
		_since_input = 0.0


func _put(content):
	_socket.get_peer(1).put_packet(JSON.print(content).to_utf8())


func _on_open(_protocol):
	_socket.get_peer(1).set_write_mode(WebSocketPeer.WRITE_MODE_TEXT)
	_put(_login)


func _on_data():
	var news = JSON.parse(_socket.get_peer(1).get_packet().get_string_from_utf8()).result
	match news.type:
		"welcome":
			_is_in = true
		"snapshot":
			var own = null
			var others = []
			for pawn in news.pawns:
				if pawn.id == news.get("pawn"):
					own = pawn
				else:
					others.append(pawn)
			emit_signal("snapshot", own, others)
		"message":
			emit_signal("message", news.name, news.get("value"))
		"close":
			_end(news.reason, news.detail)


func _on_closed(_was_clean):
	if _has_left:
		_end("quit", "the player has left")
	else:
		_end("timeout", "the connection to the server was lost")


func _end(reason, detail):
	if is_processing():
		set_process(false)
		emit_signal("closed", reason, detail)
