# A player in Godot 3, seen from above. The arrow keys walk, and Space jumps.
#
#   godot3 --path scripts/examples/godot --server=HOST:PORT [--bot]
#
# With --bot it suits godot3-server: it walks three metres, says what it sees, and waits for an answer to a message.
extends Node2D

const PIXELS_PER_CM = 0.25

var client = preload("res://gait_client.gd").new()
var is_bot = "--bot" in OS.get_cmdline_args()
var own = null
var others = []
var start = null
var has_arrived = false


func _ready():
	var address = "127.0.0.1:7778"
	for word in OS.get_cmdline_args():
		if word.begins_with("--server="):
			address = word.trim_prefix("--server=")
	Engine.target_fps = 60
	add_child(client)
	client.connect("snapshot", self, "_on_snapshot")
	client.connect("message", self, "_on_message")
	client.connect("closed", self, "_on_closed")
	var ticket = OS.get_environment("GAIT_TICKET")
	client.join(address, {"ticket": ticket} if ticket else {"name": "godot"})


func _process(_delta):
	if is_bot:
		return
	client.move.x = Input.get_action_strength("ui_up") - Input.get_action_strength("ui_down")
	client.move.y = Input.get_action_strength("ui_right") - Input.get_action_strength("ui_left")
	if Input.is_action_just_pressed("ui_select"):
		client.jump()


func _on_snapshot(new_own, new_others):
	own = new_own
	others = new_others
	update()
	if is_bot and own and not has_arrived:
		_steer_bot()


func _steer_bot():
	if start == null:
		start = own.position[0]
	has_arrived = own.position[0] > start + 300
	client.move = Vector2(0 if has_arrived else 1, 0)
	if has_arrived:
		print("%s at %d %d" % [own.mode, round(own.position[0]), round(own.position[1])])
		for pawn in others:
			print("sees %s at %d %d" % [pawn.get("name"), round(pawn.position[0]), round(pawn.position[1])])
		client.send("echo", {"text": "hello"})


func _on_message(name, value):
	print("%s: %s" % [name, JSON.print(value)])
	if is_bot:
		client.leave()


func _on_closed(reason, detail):
	print("%s: %s" % [reason, detail])
	get_tree().quit(0 if reason == "quit" else 1)


func _draw():
	if not own:
		return
	# The world's X points up the screen, and its Y to the right.
	var centre = get_viewport_rect().size / 2
	for pawn in others:
		var offset = Vector2(pawn.position[1] - own.position[1], own.position[0] - pawn.position[0])
		draw_circle(centre + offset * PIXELS_PER_CM, 9, Color.orange)
	draw_circle(centre, 9 + own.position[2] / 80, Color.aquamarine)
