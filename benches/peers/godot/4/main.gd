# Draws the job that godot.py wrote, and prints the time of each frame.
extends Node

const FALLOFF_SIZE := 256

var job: Dictionary
var views: Array[SubViewport] = []
var movers: Array[Array] = []


func _ready() -> void:
	job = JSON.parse_string(FileAccess.get_file_as_string(OS.get_environment("PEER_JOB")))
	build()
	var version := Engine.get_version_info()
	printerr("@engine %d.%d.%d " % [version.major, version.minor, version.patch], RenderingServer.get_video_adapter_name())
	for i in int(job.warm_up):
		await step(0, "@warm")
	var deadline: float = Time.get_ticks_msec() + job.seconds * 1e3
	for frame in range(1, job.frames + 1):
		if frame > 3 and Time.get_ticks_msec() > deadline:
			break
		await step(frame, "@frame")
	if job.png:
		await step(job.picture_frame, "@picture")
		picture().save_png(job.png)
	get_tree().quit()


func step(frame: int, label: String) -> void:
	var start := Time.get_ticks_usec()
	for mover in movers:
		place(mover[0], mover[1], frame / 60.0)
	await RenderingServer.frame_post_draw
	# The tiny window shows every view, so reading it waits for the GPU.
	get_viewport().get_texture().get_image()
	printerr(label, " ", Time.get_ticks_usec() - start)


func build() -> void:
	var world := World2D.new()
	for part: Dictionary in job.views:
		var view := SubViewport.new()
		view.size = vector(part.size)
		view.world_2d = world
		view.disable_3d = true
		view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
		add_child(view)
		view.canvas_transform = Transform2D(0.0, -vector(part.position))
		views.append(view)
		var preview := Sprite2D.new()
		preview.texture = view.get_texture()
		add_child(preview)

	var ambient := CanvasModulate.new()
	ambient.color = Color(Color.WHITE * job.ambient / job.layers, 1.0)
	views[0].add_child(ambient)
	var additive := CanvasItemMaterial.new()
	additive.blend_mode = CanvasItemMaterial.BLEND_MODE_ADD
	for layer in int(job.layers):
		for tile: Dictionary in job.tiles:
			var rect := ColorRect.new()
			rect.position = vector(tile.position)
			rect.size = vector(tile.size)
			rect.light_mask = 1 << layer
			rect.material = additive if layer > 0 else null
			views[0].add_child(rect)

	var texture := falloff()
	for item: Dictionary in job.lights:
		var light := PointLight2D.new()
		light.texture = texture
		light.texture_scale = 2.0 * item.radius / FALLOFF_SIZE
		light.color = Color(item.color[0], item.color[1], item.color[2])
		light.range_item_cull_mask = 1 << int(item.layer)
		light.shadow_item_cull_mask = light.range_item_cull_mask | 1
		light.shadow_enabled = true
		light.shadow_filter = Light2D.SHADOW_FILTER_PCF5
		light.shadow_filter_smooth = 4.0
		spawn(light, item)
	var polygons := {}  # Shared by occluders of one size.
	for item: Dictionary in job.occluders:
		var half := vector(item.size) / 2.0
		if not half in polygons:
			polygons[half] = OccluderPolygon2D.new()
			polygons[half].polygon = [-half, Vector2(half.x, -half.y), half, Vector2(-half.x, half.y)]
		var occluder := LightOccluder2D.new()
		occluder.sdf_collision = false
		occluder.occluder = polygons[half]
		spawn(occluder, item)


func spawn(node: Node2D, item: Dictionary) -> void:
	place(node, item, 0.0)
	views[0].add_child(node)
	if item.moves:
		movers.append([node, item])


func place(node: Node2D, item: Dictionary, t: float) -> void:
	var offset: Vector2 = Vector2.from_angle(item.phase + item.speed * t) * item.orbit
	node.transform = Transform2D(item.rotation + item.spin * t, vector(item.center) + offset)


func falloff() -> ImageTexture:
	var image := Image.create(FALLOFF_SIZE, FALLOFF_SIZE, false, Image.FORMAT_RGBA8)
	for y in FALLOFF_SIZE:
		for x in FALLOFF_SIZE:
			var d := (Vector2(x + 0.5, y + 0.5) * 2.0 / FALLOFF_SIZE - Vector2.ONE).length()
			var value := pow(maxf(1.0 - d, 0.0), 2.0)
			image.set_pixel(x, y, Color(value, value, value))
	return ImageTexture.create_from_image(image)


func picture() -> Image:
	var whole := Image.create(job.size[0], job.size[1], false, Image.FORMAT_RGB8)
	for view in views:
		var part := view.get_texture().get_image()
		part.convert(Image.FORMAT_RGB8)
		var at := -view.canvas_transform.origin - vector(job.corner)
		whole.blit_rect(part, Rect2i(Vector2i.ZERO, view.size), at.round())
	return whole


func vector(pair: Array) -> Vector2:
	return Vector2(pair[0], pair[1])
