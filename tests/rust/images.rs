use js_sys::{Function, Uint32Array};
use kernelgraph::*;
use wasm_bindgen::JsValue;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::*;

fn canvas() -> JsValue {
    Function::new_no_args("return new OffscreenCanvas(1, 1)").call0(&JsValue::NULL).unwrap()
}

fn pixels_of(canvas: &JsValue) -> Vec<u32> {
    let body = "const context = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
        context.drawImage(canvas, 0, 0);
        return context.getImageData(0, 0, canvas.width, canvas.height).data.buffer;";
    Uint32Array::new(&Function::new_with_args("canvas", body).call1(&JsValue::NULL, canvas).unwrap()).to_vec()
}

#[wasm_bindgen_test]
async fn show_draws_numbers_in_grey_on_a_scale() -> Result {
    let (gpu, canvas) = (runtime().await, canvas());
    let levels = gpu.buffer_from(&[10.0f32, 20.0])?.view(Scalar::F32, Some([2, 1].into()))?;
    gpu.submit(show(&levels, &canvas, Some([10.into(), 20.into()]))?)?.done().await?;
    assert_eq!(pixels_of(&canvas), [0xff00_0000, 0xffff_ffff]);
    Ok(())
}

#[wasm_bindgen_test]
async fn write_image_takes_a_canvas_of_the_buffers_shape() -> Result {
    let gpu = runtime().await;
    let body = "const context = new OffscreenCanvas(1, 2).getContext('2d');
        context.putImageData(new ImageData(Uint8ClampedArray.of(1, 2, 3, 255, 4, 5, 6, 255), 1), 0, 0);
        return context.canvas;";
    let drawn = Function::new_no_args(body).call0(&JsValue::NULL).unwrap();
    let image = gpu.buffer(Scalar::U32, [1, 2])?;
    image.write_image(&drawn)?;
    assert_eq!(image.read::<u32>().await?, [0xff03_0201, 0xff06_0504]);
    assert_fails(image.write_image(&canvas()), Code::Range, "the buffer's shape");
    Ok(())
}
