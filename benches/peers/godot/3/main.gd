# Draws the job that godot.py wrote, and prints the time of each frame.
extends Node

const FALLOFF_SIZE := 256

var job: Dictionary
var view := Viewport.new()
var movers := []


func _ready() -> void:
	var file := File.new()
	file.open(OS.get_environment("PEER_JOB"), File.READ)
	job = parse_json(file.get_as_text())
	build()
	var version := Engine.get_version_info()
	printerr("@engine %d.%d.%d " % [version.major, version.minor, version.patch], VisualServer.get_video_adapter_name())
	for _i in int(job.warm_up):
		yield(step(0, "@warm"), "completed")
	var deadline: float = OS.get_ticks_msec() + job.seconds * 1e3
	for frame in range(1, job.frames + 1):
		if frame > 3 and OS.get_ticks_msec() > deadline:
			break
		yield(step(frame, "@frame"), "completed")
	if job.png:
		yield(step(job.picture_frame, "@picture"), "completed")
		var picture := view.get_texture().get_data()
		picture.convert(Image.FORMAT_RGB8)
		picture.save_png(job.png)
	get_tree().quit()


func step(frame: int, label: String) -> void:
	var start := OS.get_ticks_usec()
	for mover in movers:
		place(mover[0], mover[1], frame / 60.0)
	yield(VisualServer, "frame_post_draw")
	# The tiny window shows the view, so reading it waits for the GPU.
	get_viewport().get_texture().get_data()
	printerr(label, " ", OS.get_ticks_usec() - start)


func build() -> void:
	view.size = vector(job.size)
	view.usage = Viewport.USAGE_2D_NO_SAMPLING
	view.hdr = false
	view.render_target_v_flip = true
	view.render_target_update_mode = Viewport.UPDATE_ALWAYS
	add_child(view)
	view.canvas_transform = Transform2D(0.0, -vector(job.corner))
	var preview := Sprite.new()
	preview.texture = view.get_texture()
	add_child(preview)

	var ambient := CanvasModulate.new()
	ambient.color = Color(job.ambient, job.ambient, job.ambient)
	view.add_child(ambient)
	for tile in job.tiles:
		var rect := ColorRect.new()
		rect.rect_position = vector(tile.position)
		rect.rect_size = vector(tile.size)
		view.add_child(rect)

	var texture := falloff()
	for item in job.lights:
		var light := Light2D.new()
		light.texture = texture
		light.texture_scale = 2.0 * item.radius / FALLOFF_SIZE
		light.color = Color(item.color[0], item.color[1], item.color[2])
		light.shadow_enabled = true
		light.shadow_filter = Light2D.SHADOW_FILTER_PCF5
		light.shadow_filter_smooth = 4.0
		spawn(light, item)
	var polygons := {}  # Shared by occluders of one size.
	for item in job.occluders:
		var half := vector(item.size) / 2.0
		if not half in polygons:
			polygons[half] = OccluderPolygon2D.new()
			polygons[half].polygon = [-half, Vector2(half.x, -half.y), half, Vector2(-half.x, half.y)]
		var occluder := LightOccluder2D.new()
		occluder.occluder = polygons[half]
		spawn(occluder, item)


func spawn(node: Node2D, item: Dictionary) -> void:
	place(node, item, 0.0)
	view.add_child(node)
	if item.moves:
		movers.append([node, item])


func place(node: Node2D, item: Dictionary, t: float) -> void:
	var offset := Vector2(item.orbit, 0.0).rotated(item.phase + item.speed * t)
	node.transform = Transform2D(item.rotation + item.spin * t, vector(item.center) + offset)


func falloff() -> ImageTexture:
	var image := Image.new()
	image.create(FALLOFF_SIZE, FALLOFF_SIZE, false, Image.FORMAT_RGBA8)
	image.lock()
	for y in FALLOFF_SIZE:
		for x in FALLOFF_SIZE:
			var d := (Vector2(x + 0.5, y + 0.5) * 2.0 / FALLOFF_SIZE - Vector2.ONE).length()
			var value := pow(max(1.0 - d, 0.0), 2.0)
			image.set_pixel(x, y, Color(value, value, value))
	image.unlock()
	var texture := ImageTexture.new()
	texture.create_from_image(image, Texture.FLAG_FILTER)
	return texture


func vector(pair: Array) -> Vector2:
	return Vector2(pair[0], pair[1])
