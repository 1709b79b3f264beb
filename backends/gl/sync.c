// Carries out a context's commands, between saving and restoring the host's state.
#include "state.h"

#include <string.h>

// The last of each of these two tables is not in every version.
static const struct {
    GLenum target, binding;
} texture_targets[] = {
    {GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D},
    {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY},
    {GL_TEXTURE_3D, GL_TEXTURE_BINDING_3D},
    {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP},
    {GL_TEXTURE_CUBE_MAP_ARRAY, GL_TEXTURE_BINDING_CUBE_MAP_ARRAY},
};

static const GLenum unpack_settings[] = {
    GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH,  GL_UNPACK_IMAGE_HEIGHT, GL_UNPACK_SKIP_PIXELS,
    GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_IMAGES, GL_UNPACK_SWAP_BYTES,
};

typedef struct gl_bindings {
    GLint textures[LENGTH_OF(texture_targets)];
    GLint unpack[LENGTH_OF(unpack_settings)];
    GLint unpack_buffer, write_buffer;
} gl_bindings;

static gl_bindings read_bindings(const berth_gl *gl) {
    gl_bindings state = {0};
    for (size_t i = 0; i < LENGTH_OF(texture_targets) - !gl->cube_arrays; i++)
        gl->GetIntegerv(texture_targets[i].binding, &state.textures[i]);
    for (size_t i = 0; i < LENGTH_OF(unpack_settings) - gl->es; i++)
        gl->GetIntegerv(unpack_settings[i], &state.unpack[i]);
    gl->GetIntegerv(GL_PIXEL_UNPACK_BUFFER_BINDING, &state.unpack_buffer);
    gl->GetIntegerv(GL_COPY_WRITE_BUFFER_BINDING, &state.write_buffer);
    return state;
}

static void apply_bindings(const berth_gl *gl, const gl_bindings *state) {
    for (size_t i = 0; i < LENGTH_OF(texture_targets) - !gl->cube_arrays; i++)
        gl->BindTexture(texture_targets[i].target, (GLuint)state->textures[i]);
    for (size_t i = 0; i < LENGTH_OF(unpack_settings) - gl->es; i++)
        gl->PixelStorei(unpack_settings[i], state->unpack[i]);
    gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, (GLuint)state->unpack_buffer);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, (GLuint)state->write_buffer);
}

// A deleted name must not be bound again.
static void forget_binding(gl_bindings *state, const berth_gl_resource *resource) {
    GLint name = (GLint)resource->name;
    for (size_t i = 0; resource->target && i < LENGTH_OF(texture_targets); i++)
        if (state->textures[i] == name)
            state->textures[i] = 0;
    if (!resource->target && state->write_buffer == name)
        state->write_buffer = 0;
    if (!resource->target && state->unpack_buffer == name)
        state->unpack_buffer = 0;
}

// Clears the error flags. NULL if none was set.
static const char *take_error(berth_gl *gl) {
    const char *cause = NULL;
    for (GLenum code; !gl->lost && (code = gl->GetError()) != GL_NO_ERROR;) {
        gl->lost = code == GL_CONTEXT_LOST;
        cause = code == GL_OUT_OF_MEMORY ? "out of device memory"
                                         : "the driver does not take this format or size";
    }
    return cause;
}

// These two return why they failed, or NULL.

static const char *create(berth_gl *gl, const berth_command *command) {
    const berth_resource_desc *desc = &command->resource;
    if (!adapter_reserve(&gl->desc.host, &gl->slots, (size_t)command->slot + 1, sizeof(gl_slot)))
        return "out of memory";
    gl_slot *slot = gl_slot_at(gl, command->slot);
    if (desc->kind == BERTH_RESOURCE_TEXTURE) {
        slot->resource = gl_texture_create(gl, desc->shape);
    } else {
        gl->GenBuffers(1, &slot->resource.name);
        gl->BindBuffer(GL_COPY_WRITE_BUFFER, slot->resource.name);
        gl->BufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)desc->bytes, NULL, GL_STATIC_DRAW);
    }
    const char *cause = take_error(gl);
    if (cause)
        gl_slot_delete(gl, slot);
    return cause;
}

static const char *fill(berth_gl *gl, const berth_gl_resource *to, const berth_command *command) {
    const berth_region *region = &command->region;
    if (command->kind == BERTH_COMMAND_COPY) {
        berth_gl_resource from = berth_gl_get(gl, command->from_slot);
        gl_texture_copy(gl, to, &from, command->from_level);
    } else if (region->size && to->target) {
        gl_texture_upload(gl, to, region);
    } else if (region->size) {
        gl->BindBuffer(GL_COPY_WRITE_BUFFER, to->name);
        gl->BufferSubData(GL_COPY_WRITE_BUFFER, (GLintptr)region->offset, (GLsizeiptr)region->size,
                          region->data);
    }
    return take_error(gl);
}

// GL has copied an upload's bytes by the time that its call returns.
static bool create_or_fill(berth_gl *gl, const berth_command *command) {
    berth_gl_resource to = berth_gl_get(gl, command->slot);
    if (command->kind != BERTH_COMMAND_CREATE && !to.name)
        return false; // its create failed, and said why
    const char *cause =
        command->kind == BERTH_COMMAND_CREATE ? create(gl, command) : fill(gl, &to, command);
    if (cause && !gl->lost)
        adapter_warn(&gl->desc.host, command, cause);
    return !cause;
}

// The handler runs in the host's state, which it may change.
static bool handle_opaque(berth_gl *gl, const berth_command *command) {
    if (!adapter_reserve(&gl->desc.host, &gl->slots, (size_t)command->slot + 1, sizeof(gl_slot)))
        return false;
    gl_slot *slot = gl_slot_at(gl, command->slot);
    if (slot->opaque)
        adapter_destroy_opaque(&gl->desc.opaque, command->resource.user);
    slot->opaque = command->kind == BERTH_COMMAND_CREATE &&
                   adapter_create_opaque(&gl->desc.opaque, command->resource.user);
    return slot->opaque;
}

typedef struct gl_visit {
    gl_bindings host;
    bool entered;
} gl_visit;

static void enter(berth_gl *gl, gl_visit *visit) {
    if (visit->entered)
        return;
    take_error(gl);
    *visit = (gl_visit){read_bindings(gl), true};
    apply_bindings(gl, &(gl_bindings){.unpack = {1}});
}

static void leave(berth_gl *gl, gl_visit *visit) {
    if (visit->entered)
        apply_bindings(gl, &visit->host);
    visit->entered = false;
}

static void carry_out(berth_gl *gl, berth_context *context, gl_visit *visit,
                      const berth_command *command) {
    bool destroy = command->kind == BERTH_COMMAND_DESTROY, succeeded = true;
    gl_slot *slot = gl_slot_at(gl, command->slot);
    if (command->resource.kind == BERTH_RESOURCE_OPAQUE) {
        leave(gl, visit);
        succeeded = handle_opaque(gl, command);
    } else if (!destroy) {
        enter(gl, visit);
        succeeded = create_or_fill(gl, command);
    } else if (slot) {
        forget_binding(&visit->host, &slot->resource);
        gl_slot_delete(gl, slot);
    }
    if (destroy)
        ((gl_destroy *)gl->destroys.items)[gl->destroy_count++] = (gl_destroy){command->ticket};
    else if (!gl->lost)
        berth_acknowledge(context, command->ticket, succeeded);
}

// GL frees a deleted object once the commands that use it are done, so a fence tells when.
static void collect_destroys(berth_gl *gl, berth_context *context) {
    gl_destroy *destroys = gl->destroys.items;
    size_t done = 0;
    if (gl->destroy_count && !destroys[gl->destroy_count - 1].fence)
        destroys[gl->destroy_count - 1].fence = gl->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    for (size_t i = 0; i < gl->destroy_count; i++) {
        if (!destroys[i].fence)
            continue;
        if (gl->ClientWaitSync(destroys[i].fence, GL_SYNC_FLUSH_COMMANDS_BIT, 0) ==
            GL_TIMEOUT_EXPIRED)
            break;
        gl->DeleteSync(destroys[i].fence);
        while (done <= i)
            berth_acknowledge(context, destroys[done++].ticket, true);
    }
    gl->destroy_count -= done;
    if (done)
        memmove(destroys, destroys + done, gl->destroy_count * sizeof *destroys);
}

bool berth_gl_sync(berth_gl *gl, berth_context *context, berth_error *error) {
    gl_visit visit = {0};
    berth_command command;
    // Commands wait in the context while there is no room to remember a destroy.
    while (
        !gl->lost &&
        adapter_reserve(&gl->desc.host, &gl->destroys, gl->destroy_count + 1, sizeof(gl_destroy)) &&
        berth_next_command(context, &command))
        carry_out(gl, context, &visit, &command);
    leave(gl, &visit);
    if (gl->lost)
        return adapter_fail(error, BERTH_ERROR_GPU, "OpenGL", "the context is lost");

    collect_destroys(gl, context);
    return true;
}

bool berth_gl_wait(berth_gl *gl, uint32_t timeout_ms) {
    const gl_destroy *destroys = gl->destroys.items;
    for (size_t i = 0; !gl->lost && i < gl->destroy_count; i++) {
        if (destroys[i].fence) {
            gl->ClientWaitSync(destroys[i].fence, GL_SYNC_FLUSH_COMMANDS_BIT,
                               timeout_ms * UINT64_C(1000000));
            return true;
        }
    }
    return false;
}
