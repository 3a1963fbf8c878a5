"""The two GLSL programs: one for lit faces, one for ink that faces the viewer."""

_VERTEX = """#version 330 core
layout(location = 0) in vec3 corner;
uniform mat4 camera;  // from the box to clip space
uniform float lift;   // towards the viewer, in units of the box
vec4 placed() { return camera * vec4(corner, 1) - vec4(0, 0, 0.5 * lift, 0); }
"""

FACES = (
    _VERTEX
    + """
layout(location = 1) in vec3 tone;  // x is the place in the table of colours, where height does not give it
out vec3 place;
flat out float own;
void main() { place = corner; own = tone.x; gl_Position = placed(); }
""",
    """#version 330 core
in vec3 place;
flat in float own;
uniform sampler2D colours;
uniform vec3 ramp;  // to the table of colours: the gain on height, the offset, and the gain on the tone
uniform vec3 light;
uniform float lid;
out vec4 pixel;
void main() {
    // The facet's own normal, on the side that is seen. Normals averaged at vertices would round the towers.
    vec3 normal = normalize(cross(dFdy(place), dFdx(place)));
    vec4 colour = texture(colours, vec2(ramp.x * place.z + ramp.y + ramp.z * own, 0.5));
    // Grey says that a plateau is where the box cuts the surface off.
    if (abs(place.z) > lid) colour.rgb = mix(colour.rgb, vec3(0.6), 0.75);
    float lit = 0.5 + 0.5 * dot(normal, light);
    vec3 shade = mix(vec3(0.25, 0.27, 0.37), vec3(1.03), lit);
    pixel = vec4(min(colour.rgb * shade, 1.0), 1) * colour.a;
}
""",
)

INK = (
    _VERTEX
    + """
layout(location = 1) in vec3 stroke;  // the offset in pixels from the pen's middle, and the distance run
uniform vec2 pixel_size;
uniform vec3 reach;
out vec3 pen;
out vec3 inside;
void main() {
    pen = stroke;
    inside = corner / reach;
    gl_Position = placed() + vec4(stroke.xy * pixel_size, 0, 0);
}
""",
    """#version 330 core
in vec3 pen;
in vec3 inside;
uniform vec4 colour;
uniform vec3 nib;  // its radius, the fineness of its edge, and dashes per pixel
out vec4 pixel;
void main() {
    float cover = clamp((nib.x - length(pen.xy)) * nib.y + 0.5, 0.0, 1.0);
    // Clear ink in place of a discard, which would put off the depth test until after the shading.
    if (fract(pen.z * nib.z) > 0.55 || any(greaterThan(abs(inside), vec3(1)))) cover = 0.0;
    pixel = vec4(colour.rgb, 1) * (colour.a * cover);
}
""",
)
