/* The kernels of opencl_subject.c. SIGN comes from the build options. */

float halve(float x); /* only where a second part is linked in */

kernel void scale(global float *to, global const float *from, float factor)
{
    const size_t i = get_global_id(0);
    to[i] = SIGN * factor * from[i];
}

kernel void reverse(global float *data, local float *tile, global float *absent)
{
    const size_t place = get_local_id(1) * get_local_size(0) + get_local_id(0);
    const size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    tile[place] = data[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[i] = absent ? 0 : tile[get_local_size(0) * get_local_size(1) - 1 - place];
}

typedef struct {
    float factor;
    ulong table;
} Holder;

/* The table holds a pointer to floats, and is given one to the last of them. */
kernel void chase(Holder holder)
{
    global ulong *table = (global ulong *)holder.table;
    global float *element = (global float *)table[0] + get_global_id(0);
    *element *= holder.factor;
    if (get_global_id(0) == get_global_size(0) - 1) {
        table[1] = (ulong)element;
    }
}

kernel void look(read_only image2d_t picture, global float *to)
{
    to[get_global_id(0)] = get_image_width(picture);
}
